#include "ir/plan/fallback.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/graph/custom.hpp"
#include "ir/kernel/windows.hpp"

namespace vgpu::ir {
namespace {

bool uses_float64(const Kernel& kernel) {
    const auto in_body = [](const Body& body) {
        return std::ranges::count(body.statements, float64, &Statement::type) > 0;
    };
    return std::ranges::count(kernel.buffers, float64) > 0 || std::ranges::any_of(kernel.bodies, in_body);
}

std::string lack_of_float64(const Limits& limits) {
    return limits.family.emulates_float64 ? "the device only emulates float64" : "the device has no float64";
}

bool counts_fit(const Step& step) {
    const Launch& launch = step.launch;
    const int rank = step.kernel.rank;
    const int outer_rank = rank - inner_rank_of(step.kernel);
    const std::int64_t outer = count_of(launch, 0, outer_rank) * launch.chunks;
    const auto fits = [&](const Affine& address) {
        const auto [least, greatest] = range_of(address, launch);
        return std::max(-least, greatest) <= largest_gpu_count;
    };
    return std::max(outer, count_of(launch, outer_rank, rank)) <= largest_gpu_count &&
           std::ranges::all_of(launch.addresses, fits) &&
           std::ranges::max(launch.buffer_sizes) <= largest_gpu_count;
}

std::optional<std::string> find_fallback_reason(const Custom& custom, const Limits& limits) {
    if (custom.arrays() > limits.buffers) {
        return fmt::format("the kernel {} has {} arrays, and the device allows {}", custom.name,
                           custom.arrays(), limits.buffers);
    }
    if (custom.group_size > limits.invocations) {
        return fmt::format("the kernel {} has groups of {}, and the device allows {}", custom.name,
                           custom.group_size, limits.invocations);
    }
    if (!limits.has_float64 && std::ranges::count(custom.parameters, float64, &Parameter::type) > 0)
        return lack_of_float64(limits);
    return std::nullopt;
}

}  // namespace

std::optional<std::string> find_fallback_reason(const Plan& plan, const Limits& limits) {
    if (!limits.gpu) return std::nullopt;
    if (std::ranges::any_of(plan.buffer_bytes,
                            [&](std::int64_t bytes) { return bytes > limits.array_bytes(); }))
        return fmt::format("an array is larger than the {} GiB that the device can allocate",
                           ceil_div(limits.array_bytes(), 1 << 30));
    std::optional<std::string> reason;
    for_each_kernel(plan, [&](const Step& step) {
        if (!limits.has_float64 && uses_float64(step.kernel)) reason = lack_of_float64(limits);
        if (const auto* code = step.kernel.as<UserCode>(); code && !reason)
            reason = find_fallback_reason(*code->custom, limits);
        if (const auto* lapack = step.kernel.as<Lapack>(); lapack && !reason)
            reason = fmt::format("{} runs only there, through LAPACK", name_of(lapack->call.routine));
        if (!counts_fit(step)) reason = "a kernel has more elements than 32-bit addresses can count";
        if (has_huge_buffer(step, limits) ||
            (!step.launch.windows.empty() && std::ssize(step.buffers) > limits.buffers)) {
            reason = fmt::format("a {} needs more of an array than the device's storage blocks hold",
                                 name_of(step.kernel.schedule));
        }
    });
    return reason;
}

}  // namespace vgpu::ir
