#include "runtime/tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <limits>

#include "ir/geometry.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

/// A smaller launch is too short to time from the host.
constexpr std::int64_t fewest_points = 1 << 22;
constexpr std::int64_t launches_until_hot = 32;
constexpr std::int64_t rounds = 3;
/// Another length must win by more than the noise.
constexpr double margin = 0.95;
constexpr std::string_view cache_label = "run length";

std::int64_t magnitude(std::int64_t number) { return std::bit_width(static_cast<std::uint64_t>(number)); }

}  // namespace

std::optional<ir::Hash> Tuner::subject_of(const ir::Step& step, const ir::Limits& limits) {
    const ir::Kernel& kernel = step.kernel;
    const std::int64_t points = ir::point_count(step.launch);
    if (!settings().tune || !limits.gpu || kernel.kind != ir::KernelKind::map || kernel.tiled_axis >= 0 ||
        points < fewest_points)
        return std::nullopt;
    const ir::Hash code = ir::hash_of(kernel);
    return ir::hash_words(std::array{static_cast<std::int64_t>(code.low),
                                     static_cast<std::int64_t>(code.high), magnitude(points),
                                     magnitude(step.launch.extents.back())});
}

Tuner::Tuner(const ir::Hash& subject, const ir::Step& step, const Backend& backend)
    : subject_(subject),
      device_(backend.description()),
      points_per_turn_(std::int64_t{ir::group_size(backend.limits())} * step.kernel.lanes) {
    const std::int64_t longest = ir::longest_map_run(step.kernel);
    if (const auto known = disk_cache().load({subject_, device_, cache_label}); known && known->size() == 1) {
        best_run_ = std::min(longest, std::to_integer<std::int64_t>(known->front()));
        return;
    }
    constexpr double untried = std::numeric_limits<double>::infinity();
    trials_.push_back({step.launch.run, untried});
    for (std::int64_t run = 1; run <= longest; run *= 2) {
        if (run != step.launch.run) trials_.push_back({run, untried});
    }
}

void Tuner::dispatch(Backend& backend, Program& program, const Dispatch& planned) {
    if (trials_.empty() || ++launches_ <= launches_until_hot)
        return launch(backend, program, planned, best_run_);

    const std::int64_t attempt = launches_ - launches_until_hot - 1;
    Trial& trial = trials_[attempt % trials_.size()];
    backend.synchronize();
    const auto start = std::chrono::steady_clock::now();
    launch(backend, program, planned, trial.run);
    backend.synchronize();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    trial.seconds =
        std::min(trial.seconds, time.count() / static_cast<double>(ir::point_count(planned.launch)));
    if (attempt + 1 == rounds * std::ssize(trials_)) settle();
}

void Tuner::launch(Backend& backend, Program& program, const Dispatch& planned, std::int64_t run) {
    if (run == 0) return backend.dispatch(program, planned);
    launch_ = planned.launch;
    launch_.run = run;
    launch_.groups = ir::ceil_div(ir::point_count(launch_), points_per_turn_ * run);
    backend.dispatch(program, {launch_, planned.buffers, planned.scalars});
}

void Tuner::settle() {
    std::string figures;
    for (const Trial& trial : trials_) figures += fmt::format(" {}: {:.3g}", trial.run, trial.seconds * 1e12);
    log_debug(fmt::format("picoseconds per point, by length of run:{}", figures));
    const Trial best = std::ranges::min(trials_, {}, &Trial::seconds);
    best_run_ = best.seconds < margin * trials_.front().seconds ? best.run : 0;
    trials_.clear();
    disk_cache().store({subject_, device_, cache_label}, std::array{static_cast<std::byte>(best_run_)});
}

}  // namespace vgpu::runtime
