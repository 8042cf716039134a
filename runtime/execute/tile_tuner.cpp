#include "runtime/execute/tile_tuner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/grids/stencil.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

/// About ten seconds, in the cost model's time. Compiling and trying the rivals takes a few.
constexpr double time_until_hot = 2e12;
/// A shorter launch, in fixed times of a launch, cannot be timed from the host.
constexpr double shortest_timed_launch = 20;
/// NVIDIA's driver runs a new kernel several times slower at first.
constexpr std::size_t trials_each = 32;
constexpr std::string_view tiles_label = "tiles";  // Part of the cache's format.

std::vector<std::byte> name_in_cache(const ir::Step& step) {
    const ir::Hash hash = ir::hash_of(step.kernel);
    const auto bytes = std::as_bytes(std::span(&hash, 1));
    return {bytes.begin(), bytes.end()};
}

bool is_forced(const ir::Limits& limits) { return limits.tiles == ir::TileUse::always; }

}  // namespace

bool TileTuner::suits(const ir::Step& step, const ir::Limits& limits) {
    return settings().tune && ir::has_rival_tiles(step, limits) &&
           (is_forced(limits) ||
            step.launch.of<ir::Stencil>().time >= shortest_timed_launch * limits.family.launch_time);
}

TileTuner::Tiling TileTuner::next(const Tiling& planned) const {
    return current_ == 0 ? planned : Tiling{rivals_.steps[current_ - 1], programs_.steps[current_ - 1]};
}

void TileTuner::run(const Tiling& planned, std::int64_t steps,
                    const std::function<void(const Tiling&)>& launch) {
    const Tiling tiling = next(planned);
    if (phase_ == Phase::trying && steps == tiling.step.launch.steps) {
        const double seconds = seconds_on(backend_, [&] { launch(tiling); });
        trials_->note(seconds * static_cast<double>(ir::ceil_div(loop_steps_, steps)));
        current_ = trials_->next();
        if (trials_->is_over()) settle(planned);
        return;
    }
    launch(tiling);
    if (phase_ == Phase::fresh) recall(planned.step);
    if (phase_ != Phase::waiting) return;
    time_spent_ += planned.step.launch.of<ir::Stencil>().time;
    if (time_spent_ < time_until_hot && !is_forced(backend_.limits())) return;
    enter(ir::rival_tiles(planned.step, loop_steps_, backend_.limits()));
    trials_.emplace(rivals_.steps.size() + 1, trials_each);
    phase_ = Phase::trying;
}

ir::Hash TileTuner::subject_of(const ir::Step& planned) const {
    const ir::Hash code = ir::hash_of(planned.kernel);
    std::vector words = planned.launch.extents;
    words.insert(words.end(),
                 {static_cast<std::int64_t>(code.low), static_cast<std::int64_t>(code.high), loop_steps_});
    return ir::hash_words(words);
}

void TileTuner::recall(const ir::Step& planned) {
    const auto known = disk_cache().load({subject_of(planned), backend_.description(), tiles_label});
    phase_ = known ? Phase::settled : Phase::waiting;
    if (!known || *known == name_in_cache(planned)) return;
    std::vector<ir::Step> rivals = ir::rival_tiles(planned, loop_steps_, backend_.limits());
    std::erase_if(rivals, [&](const ir::Step& rival) { return name_in_cache(rival) != *known; });
    enter(std::move(rivals));
    current_ = rivals_.steps.size();
}

void TileTuner::enter(std::vector<ir::Step> rivals) {
    ir::Plan plan{.steps = std::move(rivals)};
    try {
        programs_ = prepare_(plan);
        rivals_ = std::move(plan);
    } catch (const Error& error) {
        log_info(fmt::format("a stencil keeps its tiles, since others cannot be used: {}", error.what()));
    }
}

void TileTuner::settle(const Tiling& planned) {
    for (current_ = 0; current_ <= rivals_.steps.size(); ++current_) {
        const ir::Step& step = next(planned).step;
        log_debug(fmt::format("{:.4g} ms in {}, with {} steps in flight", trials_->seconds()[current_] * 1e3,
                              ir::describe_tiles(step), step.launch.steps));
    }
    current_ = trials_->winner();
    phase_ = Phase::settled;
    disk_cache().store({subject_of(planned.step), backend_.description(), tiles_label},
                       name_in_cache(next(planned).step));
}

}  // namespace vgpu::runtime
