#include "ir/schedules/radix.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

int Radix::keys_per_invocation(DType type, const Limits& limits) {
    const int group = limits.group_size();
    // Each band has a count for each bucket, and without subgroups a word of flags too.
    const int tables = (limits.subgroup_size == band ? 1 : 2) * group / band + 1;
    const int room = limits.shared_bytes - (tables * buckets + group) * bytes_of(int32);
    // In bytes of registers. With more, too few groups run at once.
    const int most = limits.family.registers >= 128 ? 48 : limits.family.registers / 2;
    return std::min(most, room / group) / bytes_of(type);
}

void Radix::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                      Launch& launch) const {
    launch.team = limits.group_size();
    launch.groups =
        launch.extents[0] *
        ceil_div(launch.extents[1], launch.team * keys_per_invocation(kernel.buffers[keys()], limits));
}

}  // namespace vgpu::ir
