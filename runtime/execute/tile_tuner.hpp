#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/execute/programs.hpp"
#include "runtime/execute/trials.hpp"

namespace vgpu::runtime {

/// Finds the depth and shape of tile in which a stencil is fastest on this GPU, and remembers them in the
/// disk cache. Each is a kernel of its own, so it waits until the stencil has run long enough to repay
/// compiling a few. Those then take turns at the launches that the program makes anyway.
class TileTuner {
public:
    struct Tiling {
        const ir::Step& step;
        const Programs& programs;
    };
    using Prepare = std::function<Programs(const ir::Plan&)>;

    static bool suits(const ir::Step& step, const ir::Limits& limits);

    /// For a stencil that is the whole of a loop of so many steps, or else takes 1.
    TileTuner(std::int64_t loop_steps, Backend& backend, Prepare prepare)
        : loop_steps_(loop_steps), backend_(backend), prepare_(std::move(prepare)) {}

    /// That of the next launch.
    Tiling next(const Tiling& planned) const;
    /// Makes the next launch, of so many steps, through `launch`.
    void run(const Tiling& planned, std::int64_t steps, const std::function<void(const Tiling&)>& launch);

private:
    enum class Phase : std::uint8_t { fresh, waiting, trying, settled };

    ir::Hash subject_of(const ir::Step& planned) const;
    void recall(const ir::Step& planned);
    void enter(std::vector<ir::Step> rivals);
    void settle(const Tiling& planned);

    std::int64_t loop_steps_;
    Backend& backend_;
    Prepare prepare_;
    Phase phase_ = Phase::fresh;
    double time_spent_ = 0;  ///< By the cost model, so that a program always gets equally far.
    ir::Plan rivals_;
    Programs programs_;
    std::size_t current_ = 0;       ///< 0 for the planned tiles, and k + 1 for rival k.
    std::optional<Trials> trials_;  ///< In seconds for the whole loop.
};

}  // namespace vgpu::runtime
