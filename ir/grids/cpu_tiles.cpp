#include <algorithm>
#include <cmath>

#include "ir/grids/demands.hpp"
#include "ir/grids/interior.hpp"
#include "ir/grids/lags.hpp"
#include "ir/grids/tiles.hpp"
#include "ir/plan/timing.hpp"

namespace vgpu::ir {
namespace {

/// What stays in a core's second-level cache.
constexpr double tile_bytes = 768 << 10;
constexpr double call_time = 6000;
/// Of each input and output of a call in a streaming tile, whose layers keep their bookkeeping out of the
/// cache.
constexpr double stream_time = 3000;
constexpr double row_time = 8000;    ///< Memory is slow to start on a row.
constexpr double gather_time = 100;  ///< It takes one element at a time.
constexpr double copy_time = 2;      ///< Of a byte, into or out of a tile.
/// Enough to share among a large machine's threads. No plan depends on their number.
constexpr std::int64_t plenty_of_tiles = 32;
constexpr std::int64_t forced_tile = 24;

double time_per_cell(const Demands& demands) {
    return demands.arithmetic + demands.streams + demands.gathers * gather_time;
}

class CpuTiler {
public:
    CpuTiler(Step& step, const TilingGoal& goal)
        : step_(step),
          launch_(step.launch),
          stencil_(*step.kernel.as<Stencil>()),
          limits_(goal.limits),
          demands_(step, stencil_.interior_stages.empty() ? stencil_.stages : stencil_.interior_stages),
          kept_(step, stencil_.stages),
          cell_time_(std::lerp(time_per_cell(kept_), time_per_cell(demands_), interior_share(step))),
          rank_(step.kernel.rank) {}

    /// Rows are at most `longest_row`, and the other axes take what the cache has left.
    bool arrange(std::int64_t depth, std::int64_t longest_row) {
        launch_.steps = depth;
        auto& [tile, halo, time] = launch_.own.emplace<Stencil::Arguments>();
        const int first = stencil_.first_layer_axis();
        double cells = tile_bytes / (static_cast<double>(depth * kept_.history) + kept_.live + kept_.given);
        tile[0] = launch_.extents[0];
        for (int d = rank_ - 1; d >= first; --d) {
            auto wanted = static_cast<std::int64_t>(std::pow(cells, 1.0 / (d - first + 1)));
            if (d == rank_ - 1 && d > 0) wanted = std::min(longest_row, static_cast<std::int64_t>(cells));
            if (limits_.tiles == TileUse::always) wanted = forced_tile + 2 * depth * stencil_.reach[d];
            tile[d] = wanted;
            cells /=
                static_cast<double>(std::min(wanted, launch_.extents[d] + 2 * depth * stencil_.reach[d]));
        }
        if (!fit_halo(step_)) return false;
        for (int d = first; d < rank_; ++d)
            tile[d] = ceil_div(launch_.extents[d], tiles_along(launch_, d)) + 2 * halo[d];
        if (stencil_.streams) {
            const std::int64_t bands = ceil_div(plenty_of_tiles, tile_count(launch_));
            const std::int64_t shortest =
                limits_.tiles == TileUse::always ? forced_tile : 8 * depth * stencil_.warm_up;
            tile[0] = ceil_div(
                tile[0], std::clamp<std::int64_t>(tile[0] / std::max<std::int64_t>(shortest, 1), 1, bands));
        }
        time = estimate();
        return true;
    }

private:
    double estimate() const {
        const auto& [tile, halo, time] = launch_.of<Stencil>();
        const auto steps = static_cast<double>(launch_.steps);
        const auto tiles = static_cast<double>(tile_count(launch_));
        const double layers =
            tiles * (stencil_.streams ? static_cast<double>(tile[0]) + steps * stencil_.warm_up / 2 : 1);
        double cells = layers;
        for (int d = stencil_.first_layer_axis(); d < rank_; ++d) cells *= static_cast<double>(tile[d]);
        const auto points = static_cast<double>(point_count(launch_));
        const double rows =
            (cells * stencil_.given_planes + points * static_cast<double>(stencil_.outputs.size())) /
            static_cast<double>(tile[rank_ - 1]);
        const double bytes = cells * demands_.loaded + points * demands_.stored;
        // A tile computes less and less of its halo.
        const double work = steps * ((cells + points) / 2 * cell_time_ +
                                     layers * ((kept_.bodies + 1) * call_time +
                                               (stencil_.streams ? kept_.streams * stream_time : 0)));
        return limits_.family.launch_time +
               (work + rows * row_time * (tiles_along(launch_, rank_ - 1) > 1 ? 1 : 0.2) +
                bytes * (copy_time + byte_time(bytes, limits_))) /
                   std::clamp<double>(std::min(tiles, points / 65536), 1, limits_.family.units);
    }

    Step& step_;
    Launch& launch_;
    const Stencil& stencil_;
    const Limits& limits_;
    Demands demands_;  ///< Of the interior.
    Demands kept_;
    double cell_time_;
    int rank_;
};

}  // namespace

void offer_cpu_tiles(Step step, const TilingGoal& goal, TilingContest& contest) {
    CpuTiler blocks(step, goal);
    for (const std::int64_t depth : contest.depths({1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 256, 4096})) {
        if (blocks.arrange(depth, step.kernel.rank == 2 ? 1024 : 256)) contest.offer(step);
    }
    if (step.kernel.rank == 1) return;
    make_streaming(std::get<Stencil>(step.kernel.schedule));
    CpuTiler streams(step, goal);
    for (const std::int64_t depth : contest.depths({1, 2, 3, 4, 6, 8, 12, 16, 32})) {
        for (const std::int64_t longest_row : {160, 288, 544, 1120, 2200, 4400}) {
            if (streams.arrange(depth, longest_row)) contest.offer(step);
        }
    }
}

}  // namespace vgpu::ir
