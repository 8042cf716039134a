#include "ir/kernel/stencil.hpp"

#include <algorithm>

#include "codegen/glsl/accesses.hpp"
#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/library.hpp"
#include "codegen/glsl/routines.hpp"
#include "codegen/glsl/scalars.hpp"
#include "codegen/text/expression.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// An invocation holds each plane as an array with its block of cells. All indices are constants, so the
/// arrays are registers. A set of cells, such as those in a box, is a word with a bit for each.
class StencilPrinter {
public:
    explicit StencilPrinter(Source& source)
        : source_(source),
          main_(source.main),
          kernel_(source.kernel),
          stencil_(*kernel_.stencil),
          rank_(kernel_.rank),
          cells_(ir::product(stencil_.cells)),
          invocations_(ir::product(stencil_.invocations)) {}

    void print() {
        locate_block();
        for (int plane = 0; plane < stencil_.given_planes(); ++plane) load_plane(plane);
        for (const ir::Stage& stage : stencil_.stages) prepare(stage);
        for (const auto& [type, edges] : ir::edge_capacity(stencil_)) {
            source_.shared(type_name(type), edges_name(type), edges * invocations_,
                           std::max(4, ir::bytes_of(type)));
        }
        open_step_loop(source_);
        for (int stage = 0; stage < std::ssize(stencil_.stages); ++stage) run_stage(stage);
        hand_over();
        main_.close();
        for (int state = 0; state < std::ssize(kernel_.stores); ++state) store_state(state);
    }

private:
    int tile_extent(int d) const { return stencil_.invocations[d] * stencil_.cells[d]; }
    static int stride_in(const ir::GridVector& extents, int d) {
        return (d < 1 ? extents[1] : 1) * (d < 2 ? extents[2] : 1);
    }
    int offset_of(int cell, int d) const { return cell / stride_in(stencil_.cells, d) % stencil_.cells[d]; }
    static std::string edges_name(DType type) { return fmt::format("edges_{}", ir::info(type).name); }
    static std::string neighbour_name(int offset) {
        return fmt::format("{}{}", offset < 0 ? "before" : "after", std::abs(offset));
    }
    static std::string has(const std::string& set, int cell) {
        return fmt::format("({} & 0x{:x}u) != 0u", set, 1U << cell);
    }
    std::string array_type(int plane) const {
        return fmt::format("{}[{}]", type_name(stencil_.planes[plane]), cells_);
    }

    std::string on_grid(const std::string& coordinate, int d) {
        return stencil_.wraps[d]
                   ? fmt::format("{}({}, {})", library(source_, "wrapped"), coordinate, source_.extent(d))
                   : coordinate;
    }

    Point point_of(int cell) const {
        Point point;
        for (int d = 0; d < rank_; ++d)
            point.coordinates.push_back(fmt::format("i{}[{}]", d, offset_of(cell, d)));
        return point;
    }

    void locate_block() {
        main_.line("int tile = group;");
        for (int d = rank_ - 1; d >= 0; --d) {
            const std::string halo = source_.integer(
                fmt::format("halo{}", d), [d](const ir::Launch& launch) { return launch.halo[d]; });
            const std::string tiles =
                source_.integer(fmt::format("tiles{}", d),
                                [d](const ir::Launch& launch) { return ir::tiles_along(launch, d); });
            main_.line("int start{} = tile % {} * ({} - 2 * {}) - {};", d, tiles, tile_extent(d), halo, halo);
            if (d > 0) main_.line("tile /= {};", tiles);
            main_.line("int first{0} = start{0} + local / {1} % {2} * {3};", d,
                       stride_in(stencil_.invocations, d), stencil_.invocations[d], stencil_.cells[d]);
            main_.line("int[{}] i{};", stencil_.cells[d], d);
            for (int j = 0; j < stencil_.cells[d]; ++j)
                main_.line("i{}[{}] = {};", d, j, on_grid(fmt::format("first{} + {}", d, j), d));
        }
    }

    void load_plane(int plane) {
        const ir::Access& access = kernel_.accesses[plane];
        const DType type = stencil_.planes[plane];
        main_.line("");
        main_.line("{} p{};", array_type(plane), plane);
        if (!is_vector_access(kernel_, access)) {
            for (int cell = 0; cell < cells_; ++cell)
                main_.line("p{}[{}] = {};", plane, cell, value_at(source_, plane, type, point_of(cell)));
            return;
        }
        for (int cell = 0; cell < cells_; cell += 4) {
            const std::string name = fmt::format("p{}_from{}", plane, cell);
            main_.line("{} {} = {};", vector_name(type), name,
                       load_vector(source_, access, address_at(source_, plane, point_of(cell))));
            for (int lane = 0; lane < 4; ++lane)
                main_.line("p{}[{}] = {}[{}];", plane, cell + lane, name, lane);
        }
    }

    /// The set of an invocation's cells whose coordinate along one axis is from `low` up to `high`.
    std::string cells_between(int d, bool wrapped, const std::string& low, const std::string& high) {
        const std::string name = fmt::format("{}between{}", wrapped ? "wrapped_" : "", d);
        source_.function(name, [&](Code& code) {
            std::uint32_t layer = 0;
            for (int cell = 0; cell < cells_; ++cell) layer |= offset_of(cell, d) == 0 ? 1U << cell : 0;
            code.open("uint {}(int first, int low, int high)", name);
            code.line("uint cells = 0u;");
            code.open("for (int j = 0; j < {}; ++j)", stencil_.cells[d]);
            code.line("int i = {};", wrapped ? on_grid("first + j", d) : "first + j");
            code.line("if (i >= low && i < high) cells |= 0x{:x}u << (j * {});", layer,
                      stride_in(stencil_.cells, d));
            code.close();
            code.line("return cells;");
            code.close();
        });
        return fmt::format("{}(first{}, {}, {})", name, d, low, high);
    }

    /// Declares what a stage needs in each step.
    void prepare(const ir::Stage& stage) {
        if (stage.base >= 0) declare_box(stage.box);
        for (const ir::Statement& statement : stage.body.body) {
            if (statement.op == ir::Op::inside) declare_box(statement.ref);
        }
        for (int cell = 0; cell < cells_; ++cell) {
            for (const ir::Tap& tap : stage.taps) {
                const ir::Neighbour neighbour = ir::neighbour_of(stencil_, cell, tap.shift);
                if (neighbour.own || !neighbours_.insert(neighbour.invocation).second) continue;
                main_.line("int {} = (local {} {}) & {};", neighbour_name(neighbour.invocation),
                           neighbour.invocation < 0 ? '-' : '+', std::abs(neighbour.invocation),
                           invocations_ - 1);
            }
        }
    }

    void declare_box(int box) {
        if (!boxes_.insert(box).second) return;
        Names sets;
        for (int d = 0; d < rank_; ++d) {
            const std::string low = box_low(source_, box, d);
            sets.push_back(cells_between(d, stencil_.wraps[d], low, box_high(source_, box, d)));
        }
        main_.line("uint in_box{} = {};", box, fmt::join(sets, " & "));
    }

    /// The same in the whole group, so the code that it guards may wait at barriers.
    std::string tile_touches(int box) {
        Names tests;
        for (int d = 0; d < rank_; ++d) {
            const std::string end = fmt::format("start{} + {}", d, tile_extent(d));
            const std::string wraps =
                stencil_.wraps[d] ? fmt::format(" || start{} < 0 || {} > {}", d, end, source_.extent(d)) : "";
            tests.push_back(fmt::format("(start{} < {} && {} > {}{})", d, box_high(source_, box, d), end,
                                        box_low(source_, box, d), wraps));
        }
        return fmt::format("{}", fmt::join(tests, " && "));
    }

    /// Puts the cells that other invocations need in shared memory, and says where each is.
    std::map<std::pair<int, int>, int> publish_edges(const ir::Stage& stage) {
        const std::vector<ir::Edge> edges = ir::edges_of(stencil_, stage);
        std::map<std::pair<int, int>, int> places;
        std::map<DType, int> used;
        if (!edges.empty()) source_.synchronize();
        for (const auto& [plane, cell] : edges) {
            const DType type = stencil_.planes[plane];
            const int place = places[{plane, cell}] = invocations_ * used[type]++;
            main_.line("{}[{} + local] = p{}[{}];", edges_name(type), place, plane, cell);
        }
        if (!edges.empty()) source_.synchronize();
        return places;
    }

    std::string define_picker(DType type) {
        const std::string name = "pick_" + type_name(type);
        return source_.function(name, [&](Code& code) {
            code.open("{0} {1}(bool inside, {0} value, {0} otherwise)", type_name(type), name);
            code.line("return inside ? value : otherwise;");
            code.close();
        });
    }

    void run_stage(int number) {
        const ir::Stage& stage = stencil_.stages[number];
        const int plane = stencil_.given_planes() + number;
        const BodyFunction body =
            define_body(source_, stage.body, fmt::format("stage{}", number), [&](const ir::Statement& leaf) {
                return leaf.op == ir::Op::load ? tap_name(kernel_, stage, leaf.ref)
                                               : leaf_name(kernel_, leaf);
            });
        main_.line("{} p{}{};", array_type(plane), plane,
                   stage.thin ? fmt::format(" = p{}", stage.base) : "");
        if (stage.thin) main_.open("if ({})", tile_touches(stage.box));
        const auto places = publish_edges(stage);
        const auto leaf_at = [&](const ir::Statement& leaf, int cell) {
            if (leaf.op == ir::Op::inside) return has(leaf_name(kernel_, leaf), cell);
            const ir::Tap& tap = stage.taps[leaf.ref];
            const ir::Neighbour neighbour = ir::neighbour_of(stencil_, cell, tap.shift);
            if (neighbour.own) return fmt::format("p{}[{}]", tap.plane, neighbour.cell);
            return fmt::format("{}[{} + {}]", edges_name(stencil_.planes[tap.plane]),
                               places.at({tap.plane, neighbour.cell}), neighbour_name(neighbour.invocation));
        };
        for (int cell = 0; cell < cells_; ++cell) {
            Names arguments;
            for (const ir::Statement& leaf : body.leaves) arguments.push_back(leaf_at(leaf, cell));
            std::string value = fmt::format("{}({})", body.name, list(arguments));
            if (stage.base >= 0) {
                value = fmt::format("{}({}, {}, p{}[{}])", define_picker(stencil_.planes[plane]),
                                    has(fmt::format("in_box{}", stage.box), cell), value, stage.base, cell);
            }
            main_.line("p{}[{}] = {};", plane, cell, value);
        }
        if (stage.thin) main_.close();
    }

    /// States may trade places, so those that move on are copied first.
    void hand_over() {
        const auto states = static_cast<int>(kernel_.stores.size());
        for (int state = 0; state < states; ++state) {
            if (kernel_.stores[state].value < states)
                main_.line("{} next{} = p{};", array_type(state), state, kernel_.stores[state].value);
        }
        for (int state = 0; state < states; ++state) {
            const int plane = kernel_.stores[state].value;
            main_.line("p{} = {}{};", state, plane < states ? "next" : "p", plane < states ? state : plane);
        }
    }

    void store_state(int state) {
        const ir::Store& target = kernel_.stores[state];
        const std::string kept = fmt::format("kept{}", state);
        Names sets;
        for (int d = 0; d < rank_; ++d) {
            const std::string end = fmt::format("min(start{0} + {1} - halo{0}, {2})", d, tile_extent(d),
                                                box_high(source_, state, d));
            sets.push_back(cells_between(d, false, fmt::format("start{0} + halo{0}", d), end));
        }
        main_.line("");
        main_.line("uint {} = {};", kept, fmt::join(sets, " & "));
        const bool as_vectors = is_vector_access(kernel_, kernel_.accesses[target.access]);
        for (int cell = 0; cell < cells_; cell += as_vectors ? 4 : 1) {
            const std::string address = address_at(source_, target.access, point_of(cell));
            const std::string vector =
                fmt::format("{0}(p{1}[{2}], p{1}[{3}], p{1}[{4}], p{1}[{5}])",
                            vector_name(stencil_.planes[state]), state, cell, cell + 1, cell + 2, cell + 3);
            main_.line("if ({}) {}", has(kept, cell),
                       as_vectors
                           ? store_vector(source_, target.buffer, address, vector)
                           : store(source_, target.buffer, address, fmt::format("p{}[{}]", state, cell)));
        }
    }

    Source& source_;
    Code& main_;
    const ir::Kernel& kernel_;
    const ir::Stencil& stencil_;
    int rank_;
    int cells_;
    int invocations_;
    std::set<int> boxes_;
    std::set<int> neighbours_;
};

}  // namespace

void print_stencil(Source& source) { StencilPrinter(source).print(); }

}  // namespace vgpu::codegen::glsl
