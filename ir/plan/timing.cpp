#include "ir/plan/timing.hpp"

#include <algorithm>

#include "ir/kernel/work.hpp"

namespace vgpu::ir {
namespace {

/// A GPU takes elements of 8 and 16 bits out of words.
int unpacking_cost(const Kernel& kernel) {
    constexpr int per_access = 4;
    const auto is_packed = [&](const Access& access) {
        return access.buffer >= 0 && bytes_of(kernel.buffers[access.buffer]) < 4;
    };
    return per_access * static_cast<int>(std::ranges::count_if(kernel.accesses, is_packed));
}

}  // namespace

double byte_time(double bytes, const Limits& limits) {
    const Family& family = limits.family;
    return bytes > static_cast<double>(family.cache_bytes) ? family.far_byte_time : family.near_byte_time;
}

double time_to_move(double bytes, const Limits& limits) {
    return limits.family.launch_time + bytes * byte_time(bytes, limits) / limits.family.units;
}

double time_of(const Step& step, const Limits& limits) {
    if (step.kernel.is<Stencil>()) return step.launch.of<Stencil>().time;
    const Family& family = limits.family;
    const auto points = static_cast<double>(point_count(step.launch));
    const auto bytes = static_cast<double>(work_of(step.kernel, step.launch).bytes);
    const double units = limits.gpu ? family.units : std::clamp<double>(points / 65536, 1, family.units);
    return family.launch_time +
           overlapped(points * (cost_of(step.kernel) + (limits.gpu ? unpacking_cost(step.kernel) : 0)),
                      bytes * byte_time(bytes, limits)) /
               units;
}

double time_of(const Plan& plan, const Limits& limits) {
    double time = 0;
    for (const Step& step : plan.steps) {
        time += step.loop ? static_cast<double>(ceil_div(step.loop->steps, step.loop->steps_per_pass)) *
                                time_of(step.loop->body, limits)
                          : time_of(step, limits);
    }
    return time;
}

}  // namespace vgpu::ir
