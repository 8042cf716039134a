#include "ir/schedules/sort.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

int Sort::keys_per_invocation(DType type, const Limits& limits) {
    int keys = limits.family.is_short_of_registers() ? 5 : 7;
    while (keys * limits.group_size() * (bytes_of(type) + bytes_of(int32)) >= limits.shared_bytes) keys -= 2;
    return keys;
}

// A team takes a tile, or a row that is shorter.
void Sort::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                     Launch& launch) const {
    const std::int64_t group = limits.group_size();
    const std::int64_t members =
        ceil_div(launch.extents[1], keys_per_invocation(kernel.buffers.front(), limits));
    launch.team = std::min(group, power_of_two_from(members));
    launch.groups = ceil_div(launch.extents[0] * ceil_div(members, group), group / launch.team);
}

}  // namespace vgpu::ir
