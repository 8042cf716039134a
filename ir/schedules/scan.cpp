#include "ir/schedules/scan.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

std::int64_t Scan::longest(std::int64_t lines, std::int64_t length, bool across) {
    constexpr std::int64_t short_block = 2048;
    constexpr std::int64_t long_block = 32768;
    if (across) return 64;
    if (lines >= 512) return long_block;
    // A few blocks do not repay two more launches, and the totals of many should be one block.
    if (length <= 4 * short_block) return length;
    return std::clamp(power_of_two_from(ceil_div(length, 2 * short_block)), short_block, long_block);
}

void Scan::choose(Step& step, const Limits& limits) {
    Launch& launch = step.launch;
    const int last = step.kernel.rank - 1;
    across = launch.addresses[step.kernel.body().stores.front().access].strides[last] != 1;
    if (across) {
        launch.groups = ceil_div(count_of(launch, 0, last), limits.group_size());
        return;
    }
    const std::int64_t pieces = form_teams(step, limits, 64);
    if (suits_vectors(step, limits)) batch = 4 / step.kernel.lanes.count;
    launch.turns = ceil_div(pieces, batch);
}

}  // namespace vgpu::ir
