#include "frontend/devices/contest.hpp"

#include <cstring>
#include <future>

#include "backend_cpu/cpu_backend.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/inspect/roofline.hpp"
#include "ir/base/errors.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/log.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

/// Part of the cache's format.
struct Scores {
    Roofline gpu;
    Roofline cpu;
};
constexpr std::string_view scores_label = "rooflines";

Verdict by_family(const ir::Family& family, std::string_view why_unmeasured) {
    const bool gpu_wins = family.odds != ir::Odds::slower;
    return {gpu_wins, fmt::format("a GPU of the family \"{}\" is taken to be {} than the CPU{}", family.name,
                                  gpu_wins ? "faster" : "slower", why_unmeasured)};
}

/// Memory and arithmetic count alike.
Verdict by_scores(const Scores& scores) {
    const auto& [gpu, cpu] = scores;
    const bool gpu_wins =
        gpu.bytes_per_second * gpu.flops_per_second > cpu.bytes_per_second * cpu.flops_per_second;
    return {gpu_wins,
            fmt::format(
                "the GPU was measured at {:.1f} GB/s and {:.1f} GFLOP/s, and the CPU at {:.1f} and {:.1f}",
                gpu.bytes_per_second / 1e9, gpu.flops_per_second / 1e9, cpu.bytes_per_second / 1e9,
                cpu.flops_per_second / 1e9)};
}

/// A GPU that runs nothing would win any race.
void require_answers(runtime::Device& gpu) {
    constexpr int value = 0x1234567;
    if ((primitive::constant(value, int32, {}, &gpu) + 1).item<int>() != value + 1)
        fail("it got a sum wrong");
}

Scores measure(std::unique_ptr<runtime::Backend> gpu_backend) {
    const runtime::Uncounted uncounted;
    // A long program runs compiled kernels, so the race does not wait for them to become hot.
    const bool compiles = runtime::settings().cpu_jit != runtime::JitMode::never;
    runtime::Device cpu(
        "cpu", cpu::make_backend({.jit = compiles ? runtime::JitMode::always : runtime::JitMode::never}),
        nullptr);
    runtime::Device gpu("gl", std::move(gpu_backend), &cpu);
    require_answers(gpu);
    return {measure_roofline(gpu), measure_roofline(cpu)};
}

}  // namespace

Verdict weigh_against_cpu(const runtime::Backend& gpu,
                          const std::function<std::unique_ptr<runtime::Backend>()>& open_again) {
    const ir::Family& family = gpu.limits().family;
    if (!runtime::settings().tune) return by_family(family, ", and VGPU_TUNE=off rules out a measurement");

    const std::string devices = fmt::format("{}; {}", gpu.description(), cpu::make_backend()->description());
    const runtime::CacheKey key{ir::hash_text(devices), devices, scores_label};
    runtime::DiskCache& cache = runtime::disk_cache();
    Scores scores;
    if (const auto known = cache.load(key); known && known->size() == sizeof scores) {
        std::memcpy(&scores, known->data(), sizeof scores);
        return by_scores(scores);
    }
    cache.store(key, std::array{std::byte{}});
    if (!cache.load(key)) return by_family(family, ", and there is no cache to keep a measurement in");

    runtime::log_info("measuring the GPU against the CPU, once");
    try {
        // On a thread of its own, where no loop is being traced and no gradient taped.
        scores = std::async(std::launch::async, measure, open_again()).get();
    } catch (const Error& error) {
        fail("{} failed a trial: {}", gpu.description(), error.what());
    }
    cache.store(key, std::as_bytes(std::span(&scores, 1)));
    return by_scores(scores);
}

}  // namespace vgpu::frontend
