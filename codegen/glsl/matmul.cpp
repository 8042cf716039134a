#include "codegen/glsl/accesses.hpp"
#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/routines.hpp"
#include "codegen/text/expression.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

using ir::MatmulTile;

/// One factor's part of a tile, which passes through shared memory as vectors along the result's axis.
struct Panel {
    int access;
    std::string name;
    std::string first;  ///< The tile's first row or column.
    int vectors;        ///< For each step along the inner axis.

    int pitch() const { return vectors + 1; }  // Spreads a column over the memory's banks.
};

class MatmulPrinter {
public:
    explicit MatmulPrinter(Source& source)
        : source_(source),
          main_(source.main),
          kernel_(source.kernel),
          type_(kernel_.buffers.front()),
          vector_(vector_name(type_)),
          group_size_(ir::group_size(source.target.limits)),
          tile_(kernel_, source.target.limits),
          batch_rank_(kernel_.rank - 3),
          panels_{Panel{0, "left", "first_row", tile_.rows / 4},
                  Panel{1, "right", "first_column", tile_.columns / 4}} {}

    void print() {
        locate_tile();
        for_each_sum([&](int row, int column) {
            source_.global(fmt::format("{0} sum{1}_{2} = {0}(0.0);", vector_, row, column));
        });
        for (const Panel& panel : panels_)
            source_.shared(vector_, panel.name, MatmulTile::depth * panel.pitch(), 4 * ir::bytes_of(type_));

        main_.line("int first_k = chunk * {} * {};", source_.integer("run", &ir::Launch::run),
                   MatmulTile::depth);
        fetch(vector_ + ' ');
        main_.open("for (int turn = 0; turn < run; ++turn)");
        for_each_share(
            [&](const Panel& panel, const std::string& name, const std::string& k, const std::string& v) {
                main_.line("{}[{} * {} + {}] = mix({}(0.0), {}, bvec4(first_k + {} < {}));", panel.name, k,
                           panel.pitch(), v, vector_, name, k, source_.extent(kernel_.rank - 1));
            });
        source_.synchronize();
        main_.line("// The next turn's elements arrive while this one multiplies.");
        main_.line("first_k += {};", MatmulTile::depth);
        fetch("");
        // Drivers leave a loop of this size rolled, which costs an eighth of the speed.
        for (int k = 0; k < MatmulTile::depth; ++k) main_.line("{}(y, x, {});", define_multiply(), k);
        source_.synchronize();
        main_.close();

        const std::string put = define_put();
        Names matrix = coordinate_names(batch_rank_);
        matrix.emplace_back("matrix");
        for_each_sum([&](int row, int column) {
            main_.line("{}({}, first_row + 4 * y + {}, first_column + 4 * x + {}, sum{}_{});", put,
                       list(matrix), row / 4 * tile_.rows / kernel_.blocks + row % 4,
                       column * tile_.columns / kernel_.blocks, row, column);
        });
    }

private:
    void locate_tile() {
        main_.line("int across = ({} + {}) / {};", source_.extent(batch_rank_ + 1), tile_.columns - 1,
                   tile_.columns);
        main_.line("int down = ({} + {}) / {};", source_.extent(batch_rank_), tile_.rows - 1, tile_.rows);
        main_.line("int first_column = group % across * {};", tile_.columns);
        main_.line("int first_row = group / across % down * {};", tile_.rows);
        main_.line("int matrix = group / across / down;");
        main_.line("int chunk = matrix / {};", source_.count("batch_count", 0, batch_rank_));
        declare_coordinates(source_, "int", "matrix % batch_count", 0, batch_rank_);
        main_.line("int y = local / {0}, x = local % {0};", tile_.invocations_across);
    }

    /// An invocation has a vector of sums for each of its rows and each of its blocks of columns.
    void for_each_sum(const std::function<void(int row, int column)>& visit) const {
        for (int row = 0; row < 4 * kernel_.blocks; ++row) {
            for (int column = 0; column < kernel_.blocks; ++column) visit(row, column);
        }
    }

    /// Visits the vectors of the panels that an invocation brings from memory: their variable, step and
    /// number.
    void for_each_share(const std::function<void(const Panel&, const std::string&, const std::string&,
                                                 const std::string&)>& visit) const {
        for (const Panel& panel : panels_) {
            // Neighbouring invocations read along the axis that is contiguous in memory.
            const bool along_inner = kernel_.accesses[panel.access].walk == ir::Walk::row;
            const int fast = along_inner ? MatmulTile::depth : panel.vectors;
            // If a panel is smaller than the group, several invocations bring the same vector.
            const int size = panel.vectors * MatmulTile::depth;
            const std::string own = size < group_size_ ? fmt::format("local % {}", size) : "local";
            for (int share = 0; share < ir::ceil_div(size, group_size_); ++share) {
                const std::string near = fmt::format("(local % {})", fast);
                const std::string far = fmt::format("({} / {} + {})", own, fast, share * group_size_ / fast);
                visit(panel, fmt::format("next_{}{}", panel.name, share), along_inner ? near : far,
                      along_inner ? far : near);
            }
        }
    }

    /// Past the end of an axis it repeats the last element.
    std::string define_fetch(const Panel& panel) {
        const int axis = batch_rank_ + panel.access;
        Names at = coordinate_names(kernel_.rank);
        at[batch_rank_] = at[batch_rank_ + 1] = "0";
        at.back() = fmt::format("min(k, {} - 1)", source_.extent(kernel_.rank - 1));
        return source_.function("fetch_" + panel.name, [&](Code& code) {
            Names parameters = coordinate_names(batch_rank_);
            parameters.insert(parameters.end(), {"first", "k"});
            code.open("{} fetch_{}(int {})", vector_, panel.name, fmt::join(parameters, ", int "));
            code.line("{} values;", vector_);
            for (int lane = 0; lane < 4; ++lane) {
                at[axis] = fmt::format("min(first + {}, {} - 1)", lane, source_.extent(axis));
                code.line("values[{}] = {};", lane,
                          value_at(source_, panel.access, type_, {.coordinates = at}));
            }
            code.line("return values;");
            code.close();
        });
    }

    void fetch(const std::string& declaration) {
        for_each_share([&](const Panel& panel, const std::string& name, const std::string& k,
                           const std::string& v) {
            Names arguments = coordinate_names(batch_rank_);
            arguments.insert(arguments.end(), {fmt::format("{} + 4 * {}", panel.first, v), "first_k + " + k});
            main_.line("{}{} = {}({});", declaration, name, define_fetch(panel), list(arguments));
        });
    }

    std::string define_multiply() {
        return source_.function("multiply", [&](Code& code) {
            code.open("void multiply(int y, int x, int k)");
            for (int block = 0; block < kernel_.blocks; ++block) {
                for (const Panel& panel : panels_) {
                    code.line("{0} {1}{2} = {1}[k * {3} + {4} + {5}];", vector_, panel.name, block,
                              panel.pitch(), panel.access == 0 ? 'y' : 'x',
                              block * panel.vectors / kernel_.blocks);
                }
            }
            for_each_sum([&](int row, int column) {
                code.line("sum{0}_{1} += left{2}[{3}] * right{1};", row, column, row / 4, row % 4);
            });
            code.close();
        });
    }

    /// What to store for an element of the product, in the function `put`.
    std::string finished(int lane) {
        std::string product = fmt::format("sums[{}]", lane);
        if (kernel_.phases.empty()) return product;
        const BodyFunction epilogue =
            define_body(source_, kernel_.phases.front(), "epilogue",
                        [&](const ir::Statement& leaf) { return leaf_name(kernel_, leaf); });
        Point point{.coordinates = coordinate_names(batch_rank_)};
        point.coordinates.insert(point.coordinates.end(), {"row", fmt::format("column + {}", lane), "0"});
        Names arguments;
        for (const ir::Statement& leaf : epilogue.leaves)
            arguments.push_back(leaf.op == ir::Op::term ? product
                                                        : value_at(source_, leaf.ref, leaf.type, point));
        return fmt::format("{}({})", epilogue.name, list(arguments));
    }

    std::string define_put() {
        const std::string rows = source_.extent(batch_rank_);
        const std::string columns = source_.extent(batch_rank_ + 1);
        return source_.function("put", [&](Code& code) {
            Names parameters = coordinate_names(batch_rank_);
            parameters.insert(parameters.end(), {"matrix", "row", "column"});
            code.open("void put(int {}, {} sums)", fmt::join(parameters, ", int "), vector_);
            code.line("if (row >= {}) return;", rows);
            code.line("int at = (matrix * {} + row) * {} + column;", rows, columns);
            for (int lane = 0; lane < 4; ++lane) {
                code.line("if (column + {} < {}) {}", lane, columns,
                          store(source_, kernel_.input_count, fmt::format("at + {}", lane), finished(lane)));
            }
            code.close();
        });
    }

    Source& source_;
    Code& main_;
    const ir::Kernel& kernel_;
    DType type_;
    std::string vector_;
    int group_size_;
    MatmulTile tile_;
    int batch_rank_;
    std::array<Panel, 2> panels_;
};

}  // namespace

void print_matmul(Source& source) { MatmulPrinter(source).print(); }

}  // namespace vgpu::codegen::glsl
