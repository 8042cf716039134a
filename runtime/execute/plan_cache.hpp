#pragma once

#include <functional>

#include "ir/graph/trace.hpp"
#include "ir/plan/progression.hpp"
#include "runtime/execute/evaluation.hpp"

namespace vgpu::runtime {

/// The evaluation that serves a trace, and the indices to run it at.
struct Match {
    std::shared_ptr<const Evaluation> evaluation;
    ir::Indices indices{};
};

/// Finds plans by a trace's key. From the third trace of a progression on, one plan serves them all.
class PlanCache {
public:
    /// In values. Each plan counts for some more, so that small ones are bounded too.
    static constexpr std::int64_t capacity = 100'000;
    static constexpr std::int64_t least_weight = 100;
    static std::int64_t weight_of(const Evaluation& evaluation) {
        return evaluation.graph.size() + least_weight;
    }

    /// How to make what it lacks.
    struct Maker {
        std::function<std::shared_ptr<Evaluation>(ir::Graph)> plan;
        std::function<void(const std::shared_ptr<Evaluation>&)> prepare;
    };

    const Match* find(const ir::Hash& key) { return matches_.find(key); }
    /// For a key that it does not have. Plans of different variants, such as with and without fast math, stay
    /// apart.
    Match add(const ir::Hash& key, ir::Graph graph, int variant, const Maker& maker);

private:
    /// The graphs of one structure so far.
    struct Track {
        ir::Progression progression;
        std::shared_ptr<const Evaluation> latest;  ///< The last one with a plan of its own.
        std::shared_ptr<const Evaluation> shared;
        int shared_directions = 0;
        bool is_hopeless = false;
    };

    static std::optional<Match> share(Track& track, const ir::Graph& graph, const ir::Outline& outline,
                                      const Maker& maker);

    LruCache<Match> matches_{capacity};
    LruCache<std::shared_ptr<Track>> tracks_{capacity};
};

}  // namespace vgpu::runtime
