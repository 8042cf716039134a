#include <fmt/format.h>

#include <algorithm>

#include "codegen/gpu/parts/accesses.hpp"
#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/parts/workarounds.hpp"
#include "codegen/gpu/schedules/list.hpp"
#include "codegen/text/expression.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// An invocation holds its block of each plane as an array of vectors. All indices are constants, so the
/// arrays are registers. A set of cells, such as those in a box, is a word with a bit for each.
class StencilWriter {
public:
    StencilWriter(Writer& w, const ir::Stencil& stencil)
        : w_(w), stencil_(stencil), rank_(w.kernel.rank), cells_(ir::product(stencil.cells)) {
        w.invocations = ir::product(stencil.invocations);
    }

    void write() {
        w_.comment(fmt::format("A group takes a tile with a halo, and an invocation a block of {} cells.",
                               fmt::join(std::span(stencil_.cells).first(rank_), " x ")));
        locate_block();
        for (int plane = 0; plane < stencil_.given_planes(); ++plane) load_plane(plane);
        w_.comment("Which of its cells lie in each box, and who its neighbours are.");
        for (int stage = 0; stage < std::ssize(stencil_.stages); ++stage) prepare(stage);
        for_each_step(w_, [&](const Expr& /*step*/) {
            for (int stage = 0; stage < std::ssize(stencil_.stages); ++stage) run_stage(stage);
            hand_over();
        });
        for (int state = 0; state < std::ssize(stencil_.states); ++state) store_state(state);
    }

private:
    using Source = std::pair<int, ir::GridVector>;        ///< A plane, and the way to a neighbour.
    using Edges = std::map<Source, std::map<int, Expr>>;  ///< The cells that come from each.

    int tile_extent(int d) const { return stencil_.invocations[d] * stencil_.cells[d]; }
    static int stride_in(const ir::GridVector& extents, int d) {
        return (d < 1 ? extents[1] : 1) * (d < 2 ? extents[2] : 1);
    }
    int offset_of(int cell, int d) const { return cell / stride_in(stencil_.cells, d) % stencil_.cells[d]; }
    Expr cell_of(int plane, int cell) const { return lane_of(planes_[plane][cell / 4], cell % 4); }
    Expr halo(int d) {
        return w_.integer(fmt::format("halo{}", d),
                          [d](const ir::Launch& launch) { return launch.of<ir::Stencil>().halo[d]; });
    }
    Expr on_grid(const Expr& i, int d) {
        return stencil_.wraps[d] ? library(w_, "wrapped", int32, {i, w_.extent(d)}) : i;
    }

    std::string name_of(int plane) const {
        const int buffer = plane < stencil_.given_planes() ? w_.kernel.accesses[plane].buffer : -1;
        return buffer >= 0 && !given_name(w_.kernel, buffer).empty() ? w_.access_name(plane)
                                                                     : fmt::format("p{}", plane);
    }

    Expr declare_plane(const std::string& name, int like, const Expr& value = {}) {
        return w_.declare({.name = name, .type = {stencil_.planes[like], 4}, .extents = {cells_ / 4}}, value);
    }

    Point point_of(int cell) const {
        Point point;
        for (int d = 0; d < rank_; ++d) point.coordinates.push_back(coordinates_[d][offset_of(cell, d)]);
        return point;
    }

    Point four_from(int cell) const {
        Point point = point_of(cell);
        Expr& last = point.coordinates.back();
        last = stencil_.wraps[rank_ - 1]
                   ? vector_of([&](int lane) { return point_of(cell + lane).coordinates.back(); })
                   : and_next_three(last);
        return point;
    }

    void locate_block() {
        Expr tile = w_.group();
        for (int d = rank_ - 1; d >= 0; --d) {
            const Expr tiles = w_.integer(fmt::format("tiles{}", d), [d](const ir::Launch& launch) {
                return ir::tiles_along(launch, d);
            });
            starts_[d] = w_.let(fmt::format("start{}", d),
                                (d > 0 ? tile % tiles : tile) * (tile_extent(d) - 2 * halo(d)) - halo(d));
            tile = tile / tiles;
            firsts_[d] = w_.let(fmt::format("first{}", d),
                                starts_[d] + w_.local() / stride_in(stencil_.invocations, d) %
                                                 stencil_.invocations[d] * stencil_.cells[d]);
            for (int j = 0; j < stencil_.cells[d]; ++j)
                coordinates_[d].push_back(
                    stencil_.wraps[d] ? w_.let(fmt::format("i{}_{}", d, j), on_grid(firsts_[d] + j, d))
                                      : firsts_[d] + j);
        }
    }

    void load_plane(int plane) {
        const ir::Access& access = w_.kernel.accesses[plane];
        planes_.push_back(declare_plane(name_of(plane), plane));
        for (int cell = 0; cell < cells_; cell += 4) {
            w_.set(planes_[plane][cell / 4],
                   is_vector_access(w_.kernel, access)
                       ? load_vector(w_, access, address_at(w_, plane, point_of(cell)))
                       : value_at(w_, plane, stencil_.planes[plane], four_from(cell)));
        }
    }

    /// The set of cells whose coordinate along one axis is from `low` up to `high`.
    Expr cells_between(int d, bool wraps, const Expr& low, const Expr& high) {
        std::uint32_t layer = 0;
        for (int cell = 0; cell < cells_; ++cell) layer |= offset_of(cell, d) == 0 ? 1U << cell : 0;
        const auto define = [&](const Exprs& x) {
            w_.comment(fmt::format("A bit for each cell of a block that is within bounds along axis {}.", d));
            Expr cells = w_.variable("cells", Expr(uint32, 0));
            w_.loop("j", stencil_.cells[d], [&](const Expr& j) {
                const Expr i = w_.let("i", wraps ? on_grid(x[0] + j, d) : x[0] + j);
                const Expr bits = Expr(uint32, layer) << j * stride_in(stencil_.cells, d);
                w_.when(i >= x[1] && i < x[2], [&] { w_.set(cells, cells | bits); });
            });
            return cells;
        };
        const std::string name = fmt::format("{}between{}", wraps ? "wrapped_" : "", d);
        return w_.call(name, {{"first", firsts_[d]}, {"low", low}, {"high", high}}, define);
    }

    Expr along_all_axes(std::string_view symbol, const std::function<Expr(int d)>& along) const {
        Expr all = along(0);
        for (int d = 1; d < rank_; ++d) all = infix(all, symbol, along(d));
        return all;
    }

    /// Whether each of the four cells from `cell` on is in a set.
    Expr lanes_in(const Expr& cells, int cell) {
        return w_.call("lanes_in", {{"cells", cells}, {"first", cell}}, [&](const Exprs& x) {
            const Expr bits = vector_of([](int lane) { return Expr(uint32, 1U << lane); });
            return built_in("notEqual", {bool_, 4}, {(bits << x[1]) & x[0], spread(Expr(uint32, 0), 4)});
        });
    }

    Edges needs_of(const ir::Stage& stage) const {
        Edges needs;
        for (const ir::Tap& tap : stage.taps) {
            for (int cell = 0; cell < cells_; ++cell) {
                const ir::Neighbour neighbour = ir::neighbour_of(stencil_, cell, tap.shift);
                if (!neighbour.is_own()) needs[{tap.plane, neighbour.way}][neighbour.cell] = {};
            }
        }
        return needs;
    }

    /// Declares what a stage needs in each step.
    void prepare(int number) {
        const ir::Stage& stage = stencil_.stages[number];
        const auto declare_box = [&](int box) {
            if (box < 0 || boxes_.contains(box)) return;
            boxes_[box] = w_.let(fmt::format("in_box{}", box), along_all_axes("&", [&](int d) {
                                     return cells_between(d, stencil_.wraps[d], box_low(w_, box, d),
                                                          box_high(w_, box, d));
                                 }));
        };
        if (stage.base >= 0) declare_box(stage.box);
        for (const ir::Statement& statement : w_.kernel.bodies[number].statements) declare_box(statement.box);
        for (const auto& [source, cells] : needs_of(stage)) {
            const ir::GridVector& way = source.second;
            const int distance = way[0] * stride_in(stencil_.invocations, 0) +
                                 way[1] * stride_in(stencil_.invocations, 1) + way[2];
            if (!neighbours_.contains(way))
                neighbours_[way] = w_.let("neighbour" + compass_suffix(way, rank_),
                                          (w_.local() + distance) & (w_.invocations - 1));
        }
    }

    /// The same in the whole group, so the code that it guards may wait at barriers.
    Expr tile_touches(int box) {
        return along_all_axes("&&", [&](int d) {
            const Expr end = starts_[d] + tile_extent(d);
            const Expr overlaps = starts_[d] < box_high(w_, box, d) && end > box_low(w_, box, d);
            return stencil_.wraps[d] ? overlaps || starts_[d] < 0 || end > w_.extent(d) : overlaps;
        });
    }

    bool is_direct(const ir::GridVector& way) const {
        return stencil_.shuffles && Exchange::is_direct(w_, stencil_.invocations[rank_ - 1]) &&
               std::count(way.begin(), way.begin() + rank_ - 1, 0) == rank_ - 1;
    }

    /// Takes the cells of an edge, four at a time while it can.
    void take_directly(const Source& source, const std::vector<int>& edge, Edges& taken) {
        const int plane = source.first;
        for (std::span rest(edge); !rest.empty();) {
            const int count = rest.size() >= 4 ? 4 : 1;
            const Expr own = count == 4 ? vector_of([&](int lane) { return cell_of(plane, rest[lane]); })
                                        : cell_of(plane, rest[0]);
            const Expr theirs = w_.let(name_of(plane) + compass_suffix(source.second, rank_),
                                       Exchange::take_directly(w_, own, neighbours_.at(source.second)));
            for (int lane = 0; lane < count; ++lane) taken[source][rest[lane]] = lane_of(theirs, lane);
            rest = rest.subspan(count);
        }
    }

    Edges exchange_edges(const ir::Stage& stage) {
        Edges taken = needs_of(stage);
        std::map<int, Expr> offered;
        for (const auto& [source, cells] : taken) {
            std::vector<int> edge;
            for (const auto& [cell, value] : cells) edge.push_back(cell);
            if (is_direct(source.second)) take_directly(source, std::exchange(edge, {}), taken);
            for (const int cell : edge) offered[source.first * cells_ + cell] = cell_of(source.first, cell);
        }
        const Exchange exchange(w_, offered);
        for (auto& [source, cells] : taken) {
            for (auto& [cell, value] : cells)
                value = value.exists()
                            ? value
                            : exchange.take(source.first * cells_ + cell, neighbours_.at(source.second));
        }
        return taken;
    }

    void compute_plane(int number) {
        const ir::Stage& stage = stencil_.stages[number];
        const ir::Body& body = w_.kernel.bodies[number];
        const BodyFunction compute(w_, body, fmt::format("stage{}", number), [&](const ir::Statement& leaf) {
            return leaf.tap < 0 ? leaf_name(w_, leaf)
                                : name_of(stage.taps[leaf.tap].plane) +
                                      compass_suffix(stage.taps[leaf.tap].shift, rank_);
        });
        const Edges edges = exchange_edges(stage);
        const auto tap_at = [&](const ir::Tap& tap, int cell) {
            const ir::Neighbour neighbour = ir::neighbour_of(stencil_, cell, tap.shift);
            return neighbour.is_own() ? cell_of(tap.plane, neighbour.cell)
                                      : edges.at({tap.plane, neighbour.way}).at(neighbour.cell);
        };
        for (int cell = 0; cell < cells_; cell += 4) {
            Leaves leaves;
            for (int k = 0; k < std::ssize(body.statements); ++k) {
                const ir::Statement& leaf = body.statements[k];
                if (leaf.box >= 0) leaves[k] = lanes_in(boxes_.at(leaf.box), cell);
                if (leaf.tap >= 0)
                    leaves[k] =
                        vector_of([&](int lane) { return tap_at(stage.taps[leaf.tap], cell + lane); });
            }
            const Expr row = planes_.back()[cell / 4];
            Expr value = spread(compute(leaves)[0], 4);
            if (stage.base < 0 || value->form == Form::call) w_.set(row, std::exchange(value, row));
            if (stage.base >= 0)
                w_.set(row, select(w_, lanes_in(boxes_.at(stage.box), cell), value,
                                   planes_[stage.base][cell / 4]));
        }
    }

    void run_stage(int number) {
        const ir::Stage& stage = stencil_.stages[number];
        const int plane = stencil_.given_planes() + number;
        w_.comment(fmt::format(
            "Stage {} makes {}{}.", number, name_of(plane),
            stage.base < 0 ? ""
                           : fmt::format(", which is {} outside box {}", name_of(stage.base), stage.box)));
        planes_.push_back(declare_plane(name_of(plane), plane, stage.thin ? planes_[stage.base] : Expr()));
        w_.when(stage.thin ? tile_touches(stage.box) : Expr(bool_, 1), [&] { compute_plane(number); });
    }

    /// States may trade places, so those that move on are copied first.
    void hand_over() {
        w_.comment("The next step starts from these.");
        const auto states = static_cast<int>(stencil_.states.size());
        Exprs next;
        for (const ir::StencilState& state : stencil_.states)
            next.push_back(state.next < states
                               ? declare_plane("old_" + name_of(state.next), state.next, planes_[state.next])
                               : planes_[state.next]);
        for (int state = 0; state < states; ++state) w_.set(planes_[state], next[state]);
    }

    void store_state(int state) {
        const int access = stencil_.states[state].access;
        const ir::Access& pattern = w_.kernel.accesses[access];
        w_.comment(fmt::format("The middle of the tile has the last {}.", name_of(state)));
        const auto middle = [&](int d) {
            const Expr end = min(starts_[d] + tile_extent(d) - halo(d), box_high(w_, state, d));
            return cells_between(d, false, starts_[d] + halo(d), end);
        };
        const Expr kept = w_.let("kept", along_all_axes("&", middle));
        const std::string name = w_.access_name(access) + "_put";
        const auto put = [&](const Exprs& x) {
            w_.when(x[rank_], [&] { store(w_, pattern.buffer, address_at(w_, access, {x}), x.back()); });
            return Expr();
        };
        const bool is_vector = is_vector_access(w_.kernel, pattern);
        for (int cell = 0; cell < cells_; cell += 4) {
            std::vector<Argument> arguments =
                arguments_of((is_vector ? point_of(cell) : four_from(cell)).coordinates);
            arguments.push_back(
                {"is_kept", is_vector ? (kept & Expr(uint32, 1U << cell)) != 0 : lanes_in(kept, cell)});
            arguments.push_back({"value", planes_[state][cell / 4]});
            w_.run(is_vector ? w_.call(name, arguments, put) : w_.call_in_lanes(name, arguments, put));
        }
    }

    Writer& w_;
    const ir::Stencil& stencil_;
    int rank_;
    int cells_;
    std::array<Expr, ir::max_grid_rank> starts_;  ///< Of the tile.
    std::array<Expr, ir::max_grid_rank> firsts_;  ///< Of the block.
    std::array<Exprs, ir::max_grid_rank> coordinates_;
    Exprs planes_;
    std::map<int, Expr> boxes_;
    std::map<ir::GridVector, Expr> neighbours_;
};

}  // namespace

void build(Writer& w, const ir::Stencil& stencil) { StencilWriter(w, stencil).write(); }

}  // namespace vgpu::codegen::gpu
