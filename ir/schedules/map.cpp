#include "ir/schedules/map.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

std::int64_t most_turns_for(const Kernel& kernel) {
    return std::clamp<std::int64_t>(8192 / cost_of(kernel), 1, most_turns);
}

}  // namespace

void Map::choose(Step& step, const Limits& limits) {
    if (writes_whole_buffers(step)) choose_lanes(step, limits, Overrun::by_lane_or_row);
}

void Map::share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                    Launch& launch) const {
    const std::int64_t turns = ceil_div(point_count(launch), limits.group_size() * kernel.lanes.count);
    // With short runs, the groups that run together are close in memory and share the cache.
    const std::int64_t most = std::min(most_turns_for(kernel), rereads(kernel) ? 4 : most_turns);
    launch.turns = parameter.value_or(std::clamp<std::int64_t>(turns / limits.plenty_of_groups(), 1, most));
    launch.groups = ceil_div(turns, launch.turns);
}

std::vector<std::int64_t> Map::tuning_parameters(const Step& step) const {
    return powers_of_two_but(step.launch.turns, most_turns_for(step.kernel));
}

void Repeat::choose(Step& step, const Limits& limits) { choose_lanes(step, limits, Overrun::by_lane); }

void Repeat::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                       Launch& launch) const {
    Map().share_out(kernel, limits, 1, launch);
}

}  // namespace vgpu::ir
