#pragma once

#include <functional>
#include <optional>

#include "ir/plan/plan.hpp"

// Chooses a stencil's tiles by the cost model.

namespace vgpu::ir {

struct TilingGoal {
    const Limits& limits;
    std::int64_t steps = 1;       ///< Of the whole loop.
    std::int64_t most_steps = 1;  ///< Of a launch.
    std::int64_t fewest_steps = 1;
    std::function<bool(const Stencil&)> admits = [](const Stencil& /*tiles*/) { return true; };
};

/// Of a whole loop of so many steps, in these tiles.
double time_of_loop(const Step& step, std::int64_t steps);

/// Keeps the best of the tilings that it is shown.
class TilingContest {
public:
    explicit TilingContest(const TilingGoal& goal) : goal_(goal) {}

    /// Takes a step whose arguments have its time.
    void offer(const Step& step);
    /// The depths that are worth trying, from a list in rising order.
    std::vector<std::int64_t> depths(std::initializer_list<std::int64_t> wanted) const;

    std::optional<Step> best;

private:
    const TilingGoal& goal_;
};

// These take a stencil that has no tiles, with its stages for the interior.
void offer_gpu_tiles(Step step, const TilingGoal& goal, TilingContest& contest);
void offer_cpu_tiles(Step step, const TilingGoal& goal, TilingContest& contest);
/// This one takes a stencil that streams already.
void offer_gpu_streams(Step step, const TilingGoal& goal, TilingContest& contest);

/// Sets the halo that a launch's tile and steps need. Says whether that leaves the tile a middle.
bool fit_halo(Step& step);

}  // namespace vgpu::ir
