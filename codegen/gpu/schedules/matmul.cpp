#include <fmt/format.h>

#include "codegen/gpu/parts/accesses.hpp"
#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/parts/workarounds.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// One factor's part of a tile, which passes through shared memory as vectors along the result's axis.
struct Panel {
    int access;
    std::string name;
    int vectors;  ///< For each step along the inner axis.
    Expr first;   ///< The tile's first row or column.
    Expr data;

    /// Doubles lie in two halves, since neighbouring invocations should take neighbouring banks. The spare
    /// vector spreads a column over the banks.
    int parts() const { return 4 / data->type.lanes; }
    Expr part(const Expr& k, const Expr& vector, int number) const {
        return data[k * (parts() * vectors + 1) + vector + number * vectors];
    }

    Expr get(const Expr& k, const Expr& vector) const {
        return parts() == 1 ? part(k, vector, 0)
                            : construct({float64, 4}, {part(k, vector, 0), part(k, vector, 1)});
    }
    void set(Writer& w, const Expr& k, const Expr& vector, const Expr& value) const {
        if (parts() == 1) return w.set(part(k, vector, 0), value);
        const Expr whole = w.let("whole", value);
        for (const int half : {0, 1})
            w.set(part(k, vector, half),
                  vector_of([&](int lane) { return lane_of(whole, 2 * half + lane); }, 2));
    }
};

/// A vector of a panel that an invocation brings from memory.
struct Share {
    const Panel& panel;
    Expr k;
    Expr vector;
    Expr held;
};

class MatmulWriter {
public:
    MatmulWriter(Writer& w, const ir::Matmul& tile)
        : w_(w), tile_(tile), type_(w.kernel.buffers.front()), batch_rank_(w.kernel.rank - 3) {}

    void write() {
        w_.comment("A group computes one tile of a matrix, over one chunk of the inner axis.");
        const Expr across = w_.let("across", ceil_div(w_.extent(batch_rank_ + 1), tile_.columns));
        const Expr down = w_.let("down", ceil_div(w_.extent(batch_rank_), tile_.rows));
        add_panel("left", tile_.rows, w_.let("first_row", w_.group() / across % down * tile_.rows));
        add_panel("right", tile_.columns, w_.let("first_column", w_.group() % across * tile_.columns));
        const Expr matrix = w_.let("matrix", w_.group() / across / down);
        const Expr matrices = w_.count("batch_count", 0, batch_rank_);
        batch_ = locate(w_, {}, matrix % matrices, batch_rank_);
        const Expr turns = w_.integer("turns", &ir::Launch::turns);
        const Expr first_k = w_.variable("first_k", matrix / matrices * turns * tile_.depth);

        w_.comment("An invocation sums blocks of 4 x 4.");
        const int invocations_across = tile_.columns / 4 / tile_.blocks;
        const Expr y = w_.let("y", w_.local() / invocations_across);
        const Expr x = w_.let("x", w_.local() % invocations_across);
        for_each_sum([&](const Expr& sum, int /*row*/, int /*column*/) { w_.set(sum, zeros()); });
        std::vector<Share> shares;
        for (const Panel& panel : panels_) add_shares(panel, shares);
        const bool fetches_ahead = !w_.target.limits.family.is_short_of_registers();
        const auto fetch_shares = [&] {
            for (Share& share : shares)
                share.held = w_.declare({"next_" + share.panel.name, {type_, 4}}, fetch(share, first_k));
        };
        if (fetches_ahead) fetch_shares();
        w_.loop("turn", turns, [&](const Expr& /*turn*/) {
            if (!fetches_ahead) fetch_shares();
            for (const Share& share : shares)
                share.panel.set(
                    w_, share.k, share.vector,
                    select(w_, first_k + share.k < w_.extent(batch_rank_ + 2), share.held, zeros()));
            w_.barrier();
            if (fetches_ahead) w_.comment("The next turn's elements arrive while this one multiplies.");
            w_.set(first_k, first_k + tile_.depth);
            if (fetches_ahead) {
                for (const Share& share : shares) w_.set(share.held, fetch(share, first_k));
            }
            // Drivers leave a loop of this size rolled, which costs an eighth of the speed.
            // Written out, it would have more loads in flight than a small GPU has registers for.
            if (w_.target.limits.family.registers < 128) {
                w_.loop("k",
                        w_.integer("depth",
                                   [steps = tile_.depth](const ir::Launch& /*launch*/) { return steps; }),
                        [&](const Expr& k) { multiply(y, x, k); });
            } else {
                for (int k = 0; k < tile_.depth; ++k) multiply(y, x, k);
            }
            w_.barrier();
        });
        w_.comment("It stores what lies within the matrix.");
        for_each_sum([&](const Expr& sum, int row, int column) {
            put(matrix, panels_[0].first + 4 * y + (row / 4 * tile_.rows / tile_.blocks + row % 4),
                panels_[1].first + 4 * x + column * tile_.columns / tile_.blocks, sum);
        });
    }

private:
    Expr zeros() const { return spread(Expr(type_, 0), 4); }

    void add_panel(const std::string& name, int extent, const Expr& first) {
        const int lanes = 16 / ir::bytes_of(type_);
        const Expr data =
            w_.global({name, {type_, lanes}, StorageClass::shared, {tile_.depth * (extent / lanes + 1)}});
        panels_.push_back({static_cast<int>(panels_.size()), name, extent / 4, first, data});
    }

    /// There is a vector of sums for each of an invocation's rows and each of its blocks of columns.
    void for_each_sum(const std::function<void(const Expr& sum, int row, int column)>& visit) {
        for (int row = 0; row < 4 * tile_.blocks; ++row) {
            for (int column = 0; column < tile_.blocks; ++column)
                visit(w_.global({fmt::format("sum{}_{}", row, column), {type_, 4}, StorageClass::global}),
                      row, column);
        }
    }

    void add_shares(const Panel& panel, std::vector<Share>& shares) const {
        // Neighbouring invocations read along the axis that is contiguous in memory.
        const bool along_inner = w_.kernel.accesses[panel.access].walk == ir::Walk::row;
        const int fast = along_inner ? tile_.depth : panel.vectors;
        // If a panel is smaller than the group, several invocations bring the same vector.
        const int size = panel.vectors * tile_.depth;
        const Expr near = w_.local() % fast;
        for (int first = 0; first < size; first += w_.invocations) {
            const Expr far = (size < w_.invocations ? w_.local() % size : w_.local()) / fast + first / fast;
            shares.push_back({panel, along_inner ? near : far, along_inner ? far : near});
        }
    }

    /// Puts the coordinates of the batch before some arguments.
    std::vector<Argument> in_batch(std::initializer_list<Argument> others) const {
        std::vector<Argument> arguments = arguments_of(batch_);
        arguments.insert(arguments.end(), others);
        return arguments;
    }

    Expr fetch(const Share& share, const Expr& first_k) {
        const Panel& panel = share.panel;
        const auto define = [&](const Exprs& x) {
            w_.comment("Past the end of an axis it repeats the last element.");
            const int axis = batch_rank_ + panel.access;
            Point point{{x.begin(), x.begin() + batch_rank_}};
            point.coordinates.insert(point.coordinates.end(),
                                     {0, 0, w_.let("inner", min(x.back(), w_.extent(batch_rank_ + 2) - 1))});
            // With a constructor in place of these assignments, NVIDIA's code is an eighth slower.
            Expr values = w_.declare({"values", {type_, 4}});
            for (int lane = 0; lane < 4; ++lane) {
                point.coordinates[axis] = min(x[batch_rank_] + lane, w_.extent(axis) - 1);
                w_.set(lane_of(values, lane), value_at(w_, panel.access, type_, point));
            }
            return values;
        };
        return w_.call("fetch_" + panel.name,
                       in_batch({{"first", panel.first + 4 * share.vector}, {"k", first_k + share.k}}),
                       define);
    }

    void multiply(const Expr& y, const Expr& x, const Expr& k) {
        w_.run(w_.call("multiply", {{"y", y}, {"x", x}, {"k", k}}, [&](const Exprs& at) {
            w_.comment("Adds the products of one step along the inner axis.");
            std::array<Exprs, 2> factors;
            for (int block = 0; block < tile_.blocks; ++block) {
                for (const Panel& panel : panels_)
                    factors[panel.access].push_back(
                        w_.let(fmt::format("{}{}", panel.name, block),
                               panel.get(at[2], at[panel.access] + block * panel.vectors / tile_.blocks)));
            }
            for_each_sum([&](const Expr& sum, int row, int column) {
                const Expr left = lane_of(factors[0][row / 4], row % 4);
                // On doubles, NVIDIA's code is a tenth faster if it is asked to fuse.
                w_.set(sum, type_ == float64 ? multiply_add(w_, spread(left, 4), factors[1][column], sum)
                                             : sum + left * factors[1][column]);
            });
            return Expr();
        }));
    }

    Expr finished(const Point& point, const Expr& product) {
        if (w_.kernel.bodies.empty()) return product;
        const ir::Body& body = w_.kernel.body();
        Leaves leaves;
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            const ir::Statement& leaf = body.statements[k];
            leaves[k] = leaf.access >= 0 ? value_at(w_, leaf.access, leaf.type, point) : product;
        }
        return BodyFunction(w_, body, "epilogue")(leaves)[0];
    }

    void put(const Expr& matrix, const Expr& row, const Expr& column, const Expr& sums) {
        const Expr rows = w_.extent(batch_rank_);
        const Expr columns = w_.extent(batch_rank_ + 1);
        w_.run(w_.call(
            "put", in_batch({{"row", row}, {"column", column}, {"matrix", matrix}, {"sums", sums}}),
            [&](const Exprs& all) {
                const auto x = std::span(all).subspan(batch_rank_);
                w_.when(x[0] < rows, [&] {
                    const Expr at = w_.let("at", (x[2] * rows + x[0]) * columns + x[1]);
                    for (int lane = 0; lane < 4; ++lane) {
                        Point point{{all.begin(), all.begin() + batch_rank_ + 1}};
                        point.coordinates.insert(point.coordinates.end(), {x[1] + lane, 0});
                        w_.when(x[1] + lane < columns, [&] {
                            store(w_, w_.kernel.input_count, at + lane, finished(point, lane_of(x[3], lane)));
                        });
                    }
                });
                return Expr();
            }));
    }

    Writer& w_;
    const ir::Matmul& tile_;
    DType type_;
    int batch_rank_;
    Exprs batch_;
    std::vector<Panel> panels_;
};

}  // namespace

void build(Writer& w, const ir::Matmul& tile) { MatmulWriter(w, tile).write(); }

}  // namespace vgpu::codegen::gpu
