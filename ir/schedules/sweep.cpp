#include "ir/schedules/sweep.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

void Sweep::choose(Step& step, const Limits& limits) {
    if (!limits.gpu) return;
    int words = 1;
    for (const int load : ahead) words += bytes_of(step.kernel.body().statements[load].type) == 8 ? 2 : 1;
    constexpr int longest_batch = 8;
    batch = std::clamp(
        std::min(limits.family.registers / (2 * words), limits.family.longest_kernel / cost_of(step.kernel)),
        1, longest_batch);
    // Few lines should still spread over many units, each of which has a cache of its own.
    constexpr int small_group = 32;
    invocations = point_count(step.launch) < std::int64_t{limits.family.units} * limits.group_size()
                      ? small_group
                      : limits.group_size();
}

void Sweep::share_out(const Kernel& /*kernel*/, const Limits& /*limits*/, TuningParameter /*parameter*/,
                      Launch& launch) const {
    launch.groups = ceil_div(point_count(launch), invocations);
}

void Sweep::add_to(Key& key) const {
    key.add(batch, invocations, feeds.size());
    for (const int load : feeds) key.add(load);
    for (const int load : ahead) key.add(load);
}

}  // namespace vgpu::ir
