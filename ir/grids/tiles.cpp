#include "ir/grids/tiles.hpp"

#include <algorithm>

#include "ir/base/intern.hpp"

namespace vgpu::ir {

double time_of_loop(const Step& step, std::int64_t steps) {
    return static_cast<double>(ceil_div(steps, step.launch.steps)) * step.launch.of<Stencil>().time;
}

void TilingContest::offer(const Step& step) {
    if (!goal_.admits(*step.kernel.as<Stencil>())) return;
    // Where tiles are forced, as in tests, streaming ones win even on small grids.
    const bool streams = step.kernel.as<Stencil>()->streams;
    const bool by_kind =
        best && goal_.limits.tiles == TileUse::always && streams != best->kernel.as<Stencil>()->streams;
    if (by_kind ? !streams : best && time_of_loop(step, goal_.steps) >= time_of_loop(*best, goal_.steps))
        return;
    best = step;
}

std::vector<std::int64_t> TilingContest::depths(std::initializer_list<std::int64_t> wanted) const {
    std::vector<std::int64_t> depths;
    for (const std::int64_t depth : wanted) {
        const std::int64_t allowed = std::min(depth, goal_.most_steps);
        if (allowed >= goal_.fewest_steps) intern(depths, allowed);
    }
    return depths;
}

bool fit_halo(Step& step) {
    auto& [tile, halo, time] = std::get<Stencil::Arguments>(step.launch.own);
    halo = halo_for(*step.kernel.as<Stencil>(), step.launch);
    for (int d = 0; d < step.kernel.rank; ++d) {
        if (tile[d] <= 2 * halo[d]) return false;
    }
    return true;
}

}  // namespace vgpu::ir
