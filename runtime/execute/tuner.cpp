#include "runtime/execute/tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/kernel/layout.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

/// A smaller launch is too short to time from the host.
constexpr std::int64_t fewest_points = 1 << 22;
/// Below this, the wait itself would favour the passes with more steps.
constexpr double shortest_pass_seconds = 400e-6;
constexpr std::int64_t launches_until_hot = 32;
constexpr std::size_t rounds = 3;
constexpr std::string_view cache_label = "stint";  // Part of the cache's format.

std::int64_t magnitude(std::int64_t number) { return std::bit_width(static_cast<std::uint64_t>(number)); }

}  // namespace

std::optional<ir::Hash> Tuner::subject_of(const ir::Step& step, const ir::Limits& limits) {
    const std::int64_t points = ir::point_count(step.launch) * step.launch.steps;
    if (!settings().tune || points < fewest_points || !step.launch.moving_extents.empty() ||
        ir::tuning_parameters(step, limits).empty())
        return std::nullopt;
    const ir::Hash code = ir::hash_of(step.kernel);
    return ir::hash_words(std::array{static_cast<std::int64_t>(code.low),
                                     static_cast<std::int64_t>(code.high), magnitude(points),
                                     magnitude(step.launch.extents.back()), step.launch.steps});
}

Tuner::Tuner(const ir::Hash& subject, const ir::Step& step, const Backend& backend)
    : subject_(subject), device_(backend.description()) {
    const std::vector<std::int64_t> others = ir::tuning_parameters(step, backend.limits());
    if (const auto known = disk_cache().load({subject_, device_, cache_label}); known && known->size() == 1) {
        const auto parameter = std::to_integer<std::int64_t>(known->front());
        if (std::ranges::count(others, parameter) > 0) best_ = parameter;
        return;
    }
    candidates_.insert(candidates_.end(), others.begin(), others.end());
    trials_.emplace(candidates_.size(), rounds);
}

bool Tuner::is_trying() const { return trials_ && launches_ >= launches_until_hot; }

void Tuner::dispatch(Backend& backend, const ir::Kernel& kernel, Program& program, const Dispatch& planned) {
    const std::optional<std::int64_t> parameter = next_parameter();
    if (parameter) {
        launch_ = planned.launch;
        ir::share_out(kernel, backend.limits(), parameter, launch_);
    }
    const Dispatch chosen{parameter ? launch_ : planned.launch, planned.buffers, planned.scalars};
    if (!is_trying()) {
        ++launches_;
        return backend.dispatch(program, chosen);
    }

    const double seconds = seconds_on(backend, [&] { backend.dispatch(program, chosen); });
    const auto work = static_cast<double>(ir::point_count(chosen.launch) * chosen.launch.steps);
    const auto* const stencil = kernel.as<ir::Stencil>();
    const bool is_fair = stencil == nullptr || (stencil->streams ? chosen.launch.steps == stencil->depth
                                                                 : seconds >= shortest_pass_seconds);
    trials_->note(is_fair ? seconds / work : Trials::untimed);
    if (trials_->is_over()) settle();
}

void Tuner::settle() {
    std::string figures;
    for (std::size_t k = 0; k < candidates_.size(); ++k)
        figures += fmt::format(" {}: {:.3g}", candidates_[k] ? std::to_string(*candidates_[k]) : "planned",
                               trials_->seconds()[k] * 1e12);
    log_debug(fmt::format("picoseconds per point, by parameter:{}", figures));
    best_ = candidates_[trials_->winner()];
    trials_.reset();
    disk_cache().store({subject_, device_, cache_label},
                       std::array{static_cast<std::byte>(best_.value_or(0))});
}

}  // namespace vgpu::runtime
