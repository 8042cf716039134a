#include "ir/loops/reshape.hpp"

#include <algorithm>

#include "ir/graph/motion.hpp"
#include "ir/graph/simplify.hpp"
#include "ir/loops/records.hpp"
#include "ir/loops/slides.hpp"
#include "ir/loops/strategy.hpp"

namespace vgpu::ir {
namespace {

/// In elements times steps. A loop with less work would not repay its further kernels.
constexpr std::int64_t least_loop_work = 1 << 21;

Replacement reshape(Graph& outer, Value& loop, const Limits& limits) {
    const Graph body = simplify(follow_slides(*loop.body));
    if (std::ranges::any_of(body.values, [](const Value& value) { return !value.motion.extents.empty(); }))
        return std::nullopt;
    std::string fallback_reason;
    LoopSite site{outer, loop, body, 0, fallback_reason};
    for (int k = 0; k < site.states(); ++k) {
        if (!is_written_by_step(body, k))
            site.grid_size = std::max(site.grid_size, element_count(body[site.next(k)].shape));
    }
    if (site.grid_size <= 32 ||
        (limits.tiles == TileUse::if_faster && site.grid_size < least_loop_work / loop.runs))
        return std::nullopt;
    Replacement results = free_the_grid(site, limits);
    if (!results) results = stack_grids(site, limits);
    if (!results) results = carry_totals(site);
    if (!results && !fallback_reason.empty())
        loop.body =
            std::make_shared<const LoopBody>(LoopBody{loop.body->graph, loop.body->series, fallback_reason});
    return results;
}

}  // namespace

bool LoopSite::fuses_in_time(int id, const Limits& limits) const {
    fallback_reason = reason_to_replay(outer[id], limits);
    return fallback_reason.empty();
}

Graph reshape_loops(Graph graph, const Limits& limits) {
    if (limits.tiles == TileUse::never) return graph;
    return replace_loops(std::move(graph),
                         [&](Graph& outer, Value& loop) { return reshape(outer, loop, limits); });
}

}  // namespace vgpu::ir
