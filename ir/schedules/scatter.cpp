#include "ir/schedules/scatter.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

/// The points that repay clearing a bin in shared memory, and passing it on.
constexpr std::int64_t points_per_shared_bin = 4;

}  // namespace

void Scatter::choose(Step& step, const Limits& limits) {
    const Store& target = step.kernel.body().stores.front();
    const DType type = step.kernel.buffers[target.buffer];
    choose_lanes(step, limits, Overrun::by_lane);
    if (!limits.gpu || unique || target.combine == no_combination || !is_integer(type)) return;
    const std::int64_t bins =
        std::max<std::int64_t>(power_of_two_from(step.launch.buffer_sizes[target.buffer]), 1024);
    if (bins * bytes_of(type) <= limits.shared_bytes &&
        point_count(step.launch) >= bins * points_per_shared_bin * limits.family.units / 4)
        shared_bins = static_cast<int>(bins);
}

void Scatter::share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                        Launch& launch) const {
    Map().share_out(kernel, limits, parameter, launch);
    const std::int64_t fewest_turns =
        2 * points_per_shared_bin * shared_bins / (limits.group_size() * kernel.lanes.count);
    if (launch.turns < fewest_turns) Map().share_out(kernel, limits, fewest_turns, launch);
}

}  // namespace vgpu::ir
