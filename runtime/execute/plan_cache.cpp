#include "runtime/execute/plan_cache.hpp"

#include <algorithm>

#include "runtime/inspect/counters.hpp"

namespace vgpu::runtime {

std::optional<Match> PlanCache::share(Track& track, const ir::Graph& graph, const ir::Outline& outline,
                                      const Maker& maker) {
    const auto indices = track.progression.locate(outline);
    if (!indices) {
        if (!track.progression.extend_to(outline)) track = {ir::Progression(outline)};
        return std::nullopt;
    }
    const bool follows = std::all_of(indices->begin() + 1 + track.shared_directions, indices->end(),
                                     [](std::int64_t index) { return index == 0; });
    if (track.shared && follows && ir::covers(track.shared->graph, *indices)) {
        counters().memory_hits.fetch_add(track.shared->kernels, std::memory_order_relaxed);
        return Match{track.shared, *indices};
    }
    if (track.is_hopeless || !track.latest || track.progression.directions() == 0) return std::nullopt;

    const bool has_outgrown = std::exchange(track.shared, nullptr) != nullptr;
    std::optional<ir::Graph> general = track.progression.generalise(graph, outline, has_outgrown);
    if (!general || !ir::covers(*general, {})) return std::nullopt;
    const auto evaluation = maker.plan(std::move(*general));
    // What moves fuses less, and its bounds may be too large for the device.
    track.is_hopeless = evaluation->fallback_reason != track.latest->fallback_reason ||
                        ir::launches_of(evaluation->plan) > 2 * ir::launches_of(track.latest->plan);
    if (track.is_hopeless) return std::nullopt;
    maker.prepare(evaluation);
    track.shared = evaluation;
    track.shared_directions = track.progression.directions();
    return Match{evaluation};
}

Match PlanCache::add(const ir::Hash& key, ir::Graph graph, int variant, const Maker& maker) {
    const auto plan_exactly = [&] {
        const auto evaluation = maker.plan(std::move(graph));
        maker.prepare(evaluation);
        return Match{evaluation};
    };
    const auto keep = [&](const Match& match) {
        return matches_.insert(key, match, weight_of(*match.evaluation));
    };
    if (std::ranges::none_of(graph.values, ir::has_map, &ir::Value::op)) return keep(plan_exactly());

    ir::Outline outline(graph);
    outline.structure.high += variant;
    const auto* known = tracks_.find(outline.structure);
    const auto track = known != nullptr ? *known : std::make_shared<Track>(Track{ir::Progression(outline)});
    std::optional<Match> match = known != nullptr ? share(*track, graph, outline, maker) : std::nullopt;
    // A plan that many keys share should not count in full for each.
    constexpr std::int64_t usual_sharers = 8;
    if (match)
        return matches_.insert(key, *match,
                               std::max(least_weight, weight_of(*match->evaluation) / usual_sharers));
    match = plan_exactly();
    track->latest = match->evaluation;
    if (known == nullptr) tracks_.insert(outline.structure, track, 2 * weight_of(*match->evaluation));
    return keep(*match);
}

}  // namespace vgpu::runtime
