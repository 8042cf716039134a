#include "ir/grids/stencil.hpp"

#include "ir/base/errors.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/plan/timing.hpp"

namespace vgpu::ir {

Fusion fuse_stencil(const LoopRequest& request) {
    const Graph& graph = request.graph;
    const Limits& limits = request.limits;
    if (limits.tiles == TileUse::never) return {.remark = "VGPU_TILES rules out tiles"};
    TaskList list(graph);
    GridRequest grid{.graph = graph, .array_of = list.array_of, .states = std::vector<int>(request.states())};
    for (int id = 0; id < graph.size(); ++id) {
        if (request.is_state(id)) grid.states[graph[id].slot] = id;
    }
    for (int k = 0; k < request.states(); ++k)
        grid.results.push_back({graph.outputs[k].value, list.add_array(request.state(k))});

    auto planned = plan_stencil(grid, list.arrays, request.series, request.steps, limits);
    if (Refusal* refusal = std::get_if<Refusal>(&planned)) return {.remark = std::move(refusal->reason)};
    auto& [step, time] = std::get<TimedStencil>(planned);
    if (limits.tiles != TileUse::always &&
        time >= static_cast<double>(request.steps) * time_of(request.replay, limits))
        return {.remark = "tiles with several steps of this stencil would be slower"};
    std::string remark = fmt::format(
        "{}, in {}", tile_count(step.launch) == 1 ? "a resident stencil" : "a stencil tiled in time",
        describe_tiles(step));
    return {std::move(step), std::move(remark)};
}

}  // namespace vgpu::ir
