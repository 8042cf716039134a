#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/last_group.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/parts/stencil_step.hpp"
#include "codegen/gpu/parts/workarounds.hpp"
#include "codegen/gpu/schedules/list.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen::gpu {
namespace {

using Layers = std::map<int, LayerValues>;  ///< By plane.

/// Takes a tile through its steps, with one list of stages.
class TileWriter {
public:
    /// A tile that streams runs all the steps that it has room for, since a branch around each would keep a
    /// driver from renaming registers. Unless `steps` is that number, it picks its results from among them.
    TileWriter(Writer& w, const CellBlock& block, const std::vector<ir::Stage>& stages, Expr steps)
        : w_(w),
          stencil_(*w.kernel.as<ir::Stencil>()),
          block_(block),
          stages_(stages),
          steps_(std::move(steps)),
          half_(stencil_.alternates ? w.variable("shared_half", 0) : Expr()) {}

    void write() { stencil_.streams ? stream() : step_in_place(); }

private:
    enum class Kind : std::uint8_t { uniform, varying };

    bool is(Kind kind, int plane) const {
        return stencil_.planes[plane].is_uniform == (kind == Kind::uniform);
    }

    LayerValues copied(int plane, const LayerValues& layer, std::string_view suffix = "") {
        LayerValues copy;
        for (const Expr& vector : layer)
            copy.push_back(w_.declare({plane_name(w_, plane) + std::string(suffix), vector->type}, vector));
        return copy;
    }

    void assign(const LayerValues& variables, const LayerValues& values) {
        for (std::size_t k = 0; k < values.size(); ++k) w_.set(variables[k], values[k]);
    }

    Expr layer_of(int plane, const Expr& layer) {
        const ir::Plane& facts = stencil_.planes[plane];
        return facts.is_uniform ? 0 : w_.let("at", block_.on_grid(layer - facts.lag));
    }

    LayerValues fetched(int plane, const Expr& layer) {
        const ir::Plane& facts = stencil_.planes[plane];
        const Expr own_layer = layer_of(plane, layer);
        LayerValues vectors;
        for (int vector = 0; vector < (facts.is_uniform ? 1 : block_.vectors()); ++vector)
            vectors.push_back(block_.fetch(plane, facts.type, own_layer, vector, 0));
        return vectors;
    }

    LayerValues unpacked(int plane, LayerValues vectors, const Expr& layer) {
        const Expr own_layer = layer_of(plane, layer);
        for (int vector = 0; vector < std::ssize(vectors); ++vector)
            vectors[vector] = block_.unpack(plane, vectors[vector], own_layer, vector, 0);
        return copied(plane, vectors);
    }

    Layers load_given(Kind kind) {
        Layers given;
        for (int plane = 0; plane < stencil_.given_planes; ++plane) {
            if (is(kind, plane)) given[plane] = unpacked(plane, fetched(plane, 0), 0);
        }
        return given;
    }

    Layers fetch_ahead(const Expr& layer) {
        Layers ahead;
        for (int plane = 0; plane < stencil_.given_planes; ++plane) {
            if (is(Kind::varying, plane)) ahead[plane] = copied(plane, fetched(plane, layer), "_ahead");
        }
        return ahead;
    }

    /// Variables for what the latest step has left to store.
    Layers declare_results() {
        Layers results;
        for (const ir::StencilOutput& output : stencil_.outputs) {
            if (is(Kind::uniform, output.plane) || results.contains(output.plane)) continue;
            for (int vector = 0; vector < block_.vectors(); ++vector)
                results[output.plane].push_back(
                    w_.declare({"last_" + plane_name(w_, output.plane),
                                {stencil_.planes[output.plane].type, block_.lanes()}}));
        }
        return results;
    }

    void store_results(const Layers& results, const Expr& layer) {
        w_.comment("The middle of the tile has the results.");
        std::map<int, Expr> stored;
        for (const auto& [plane, access, box] : stencil_.outputs) {
            if (is(Kind::uniform, plane)) continue;
            if (!stored.contains(box)) stored[box] = w_.let("stored", block_.own_cells(box, layer));
            block_.store(access, layer, stored[box], results.at(plane));
        }
    }

    /// Runs a step's uniform stage, and moves the uniform states on.
    void run_uniform(StencilStep& step, const Expr& number, const Layers& states) {
        for (const auto& [plane, layer] : states) step[plane] = {w_.let(plane_name(w_, plane), layer[0])};
        step.run_uniform_stage();
        for (const auto& [plane, layer] : states) assign(layer, step[stencil_.next[plane]]);
        w_.when(w_.group() == 0 && w_.local() == 0 && number + 1 == steps_, [&] {
            for (const auto& [plane, access, box] : stencil_.outputs) {
                if (is(Kind::uniform, plane)) block_.store_one(access, step[plane][0]);
            }
        });
    }

    /// Runs a step's other stages on the given planes, and leaves those ready for the next step.
    void run_varying(StencilStep& step, const Expr& layer, const Expr& counts, const Layers& given,
                     const Layers& results, const Exprs& totals) {
        for (const auto& [plane, vectors] : given) step[plane] = vectors;
        step.run_stages(layer);
        observe(step, layer - stencil_.lag, counts, totals);
        for (const auto& [plane, vectors] : results) {
            for (std::size_t k = 0; k < vectors.size(); ++k)
                w_.set(vectors[k], is_constant(counts, 1) ? step[plane][k]
                                                          : select(w_, counts, step[plane][k], vectors[k]));
        }
        for (const auto& [plane, vectors] : given) {
            if (!stencil_.next.empty()) assign(vectors, step[stencil_.next[plane]]);
        }
    }

    /// One for each observation. Those that store values have none.
    Exprs declare_totals() {
        Exprs totals;
        for (const ir::Observation& seen : stencil_.observations)
            totals.push_back(
                seen.positions < 0
                    ? w_.variable("total", identity_of(seen.combine, w_.kernel.buffers[seen.buffer]))
                    : Expr());
        return totals;
    }

    void observe(StencilStep& step, const Expr& layer, const Expr& counts, const Exprs& totals) {
        for (std::size_t k = 0; k < totals.size(); ++k) {
            const ir::Observation& seen = stencil_.observations[k];
            const DType type = w_.kernel.buffers[seen.buffer];
            const Expr cells = w_.let("seen", block_.own_cells(seen.box, layer));
            Expr of_layer;
            for (int cell = 0; cell < ir::product(stencil_.cells); ++cell) {
                const auto of = [&](int plane) {
                    return lane_of(step[plane][cell / block_.lanes()], cell % block_.lanes());
                };
                const Expr is_own = (cells & Expr(uint32, 1U << cell)) != 0;
                if (seen.positions >= 0) {
                    const Expr fits =
                        as(uint32, of(seen.positions)) <= as(uint32, last_address(w_, seen.buffer));
                    w_.when(counts && is_own && fits,
                            [&] { store(w_, seen.buffer, of(seen.positions), of(seen.plane)); });
                    continue;
                }
                const Expr term = select(w_, is_own, of(seen.plane), identity_of(seen.combine, type));
                of_layer =
                    w_.let("of_layer", cell == 0 ? term : combine(w_, seen.combine, type, of_layer, term));
            }
            if (of_layer.exists()) w_.set(totals[k], combine(w_, seen.combine, type, totals[k], of_layer));
        }
    }

    void store_totals(const Exprs& totals, const Expr& number) {
        std::vector<Total> of_tile;
        std::vector<int> buffers;
        Exprs values;
        for (std::size_t k = 0; k < totals.size(); ++k) {
            if (!totals[k].exists()) continue;
            const ir::Observation& seen = stencil_.observations[k];
            const DType type = w_.kernel.buffers[buffers.emplace_back(seen.buffer)];
            values.push_back(w_.let("of_tile", team_total(w_, seen.combine, type, totals[k], false)));
            of_tile.push_back({seen.combine, type, values.back()});
        }
        const auto store_all = [&](const Expr& address, const Exprs& results) {
            w_.when(w_.local() == 0, [&] {
                for (std::size_t k = 0; k < results.size(); ++k) store(w_, buffers[k], address, results[k]);
            });
        };
        if (!w_.kernel.uses_workspace)
            return store_all(number * w_.integer("groups", &ir::Launch::groups) + w_.group(), values);
        finish_in_last_group(w_, {Team(w_, false), false, 0, 1, &ir::Launch::groups}, of_tile,
                             [&](const Exprs& wholes) { store_all(0, wholes); });
    }

    void step_in_place() {
        const Layers states = load_given(Kind::uniform);
        const Layers given = load_given(Kind::varying);
        const Layers results = declare_results();
        const auto run = [&](const Expr& number) {
            StencilStep step(w_, block_, stages_, number, half_);
            const Exprs totals = declare_totals();
            run_uniform(step, number, states);
            run_varying(step, 0, Expr(bool_, 1), given, results, totals);
            store_totals(totals, number);
        };
        stencil_.next.empty() ? run(0) : for_each_step(w_, run);
        store_results(results, 0);
    }

    Expr has_step(int number) const {
        return number == 0 || steps_->form == Form::constant ? Expr(bool_, 1) : steps_ > number;
    }

    void stream() {
        const Layers states = load_given(Kind::uniform);
        for (int number = 0; number < stencil_.depth; ++number) {
            select_step(w_, number);
            run_uniform(in_flight_.emplace_back(w_, block_, stages_, number, half_), number, states);
            in_flight_.back().declare_histories();
            totals_.push_back(declare_totals());
        }
        const int per_turn = stencil_.layers_per_turn;
        const Expr first = w_.let("first", block_.first_layer() + steps_ * (stencil_.lag - stencil_.warm_up));
        const Expr end = w_.let("end", block_.end_layer() + steps_ * stencil_.lag);
        std::vector<Layers> ahead;
        for (int k = 0; k < per_turn; ++k) ahead.push_back(fetch_ahead(first + k));
        const auto turns = [per_turn, warm_up = stencil_.warm_up](const ir::Launch& launch) {
            return ir::ceil_div(launch.of<ir::Stencil>().tile[0] + launch.steps * warm_up, per_turn);
        };
        w_.loop("turn", w_.integer("turns", turns), [&](const Expr& turn) {
            const Expr layer = w_.let("layer", first + turn * per_turn);
            w_.leave_if(layer >= end);
            for (int k = 0; k < per_turn; ++k) pass_layer(layer + k, ahead[k]);
        });
        for (int number = 0; number < stencil_.depth; ++number)
            w_.when(has_step(number), [&] { store_totals(totals_[number], number); });
    }

    void pass_layer(const Expr& layer, const Layers& ahead) {
        w_.comment("A new layer moves each step in flight on by one, while a later layer loads.");
        Layers given;
        for (const auto& [plane, vectors] : ahead) {
            given[plane] = unpacked(plane, vectors, layer);
            assign(vectors, fetched(plane, layer + stencil_.layers_per_turn));
        }
        const Layers results = declare_results();
        for (int number = 0; number < stencil_.depth; ++number) {
            select_step(w_, number);
            run_varying(in_flight_[number], layer - number * stencil_.lag, has_step(number), given, results,
                        totals_[number]);
        }
        store_results(results, w_.let("done", layer - steps_ * stencil_.lag));
    }

    Writer& w_;
    const ir::Stencil& stencil_;
    const CellBlock& block_;
    const std::vector<ir::Stage>& stages_;
    Expr steps_;
    Expr half_;
    std::deque<StencilStep> in_flight_;
    std::vector<Exprs> totals_;  ///< For each step in flight.
};

}  // namespace

void build(Writer& w, const ir::Stencil& stencil) {
    const auto extents = std::span(stencil.cells).first(w.kernel.rank).subspan(stencil.first_layer_axis());
    w.comment(fmt::format("A group {} a tile with a halo, and an invocation takes a block of {} cells.",
                          stencil.streams ? "walks along" : "holds", fmt::join(extents, " x ")));
    const CellBlock block(w, stencil);
    const Expr steps = stencil.next.empty() ? 1 : w.integer("steps", &ir::Launch::steps);
    const auto run_anywhere = [&] { TileWriter(w, block, stencil.stages, steps).write(); };
    if (stencil.interior_stages.empty()) return run_anywhere();
    const bool is_full = stencil.streams && !stencil.next.empty();
    w.when(prefix("!", is_full ? block.is_interior() && steps == stencil.depth : block.is_interior()),
           run_anywhere, [&] {
               w.comment("In the interior, no cell needs a test.");
               TileWriter(w, block, stencil.interior_stages, is_full ? stencil.depth : steps).write();
           });
}

}  // namespace vgpu::codegen::gpu
