#include "ir/loops/tiles.hpp"

#include <algorithm>
#include <cmath>

namespace vgpu::ir {
namespace {

constexpr std::int64_t cpu_tile_bytes = 768 << 10;

/// The shapes that a GPU's tile may take. The last axis has four cells or a multiple, for vector access.
std::vector<CellBlock> gpu_blocks(int rank) {
    if (rank == 1)
        return {{{128, 1, 1}, {4, 1, 1}},
                {{128, 1, 1}, {16, 1, 1}},
                {{256, 1, 1}, {8, 1, 1}},
                {{256, 1, 1}, {16, 1, 1}}};
    std::vector<CellBlock> blocks;
    if (rank == 2) {
        for (const GridVector invocations : {GridVector{8, 16, 1}, {16, 16, 1}, {8, 32, 1}, {16, 32, 1}}) {
            for (const int rows : {2, 4, 8}) blocks.push_back({invocations, {rows, 4, 1}});
        }
        return blocks;
    }
    for (const GridVector invocations : {GridVector{4, 8, 4}, {8, 8, 4}, {8, 8, 8}}) {
        for (const GridVector cells : {GridVector{1, 1, 4}, {2, 2, 4}, {4, 2, 4}})
            blocks.push_back({invocations, cells});
    }
    return blocks;
}

class Tiler {
public:
    Tiler(const LoopRequest& request, const Step& step, const Stencil& stencil, std::int64_t most_steps)
        : request_(request),
          limits_(request.limits),
          family_(limits_.family),
          step_(step),
          stencil_(stencil),
          grid_(step.launch.extents),
          rank_(step.kernel.rank),
          most_steps_(most_steps) {
        for (std::size_t k = 0; k < stencil.stages.size(); ++k) {
            const Stage& stage = stencil.stages[k];
            // Most taps are registers or cached.
            const int cost = cost_of(step.kernel.bodies[k]) - static_cast<int>(stage.taps.size());
            cell_cost_ += stage.thin ? 1 : cost;
            code_size_ += cost;
        }
        for (int k = 0; k < stencil.given_planes(); ++k)
            loaded_bytes_ += std::max(4, bytes_of(stencil.planes[k]));
        for (int k = 0; k < request.states(); ++k) stored_bytes_ += bytes_of(stencil.planes[k]);
    }

    std::optional<TilingChoice> choose() {
        time_to_beat_ = static_cast<double>(request_.steps) * replay_time();
        if (!limits_.gpu) try_depths({.tile = cpu_tile()});
        for (const CellBlock& block : limits_.gpu ? gpu_blocks(rank_) : std::vector<CellBlock>{}) {
            if (!fits_gpu(block)) continue;
            TilingChoice tiling{block};
            for (int d = 0; d < rank_; ++d)
                tiling.tile[d] = std::int64_t{block.invocations[d]} * block.cells[d];
            try_depths(tiling);
        }
        return best_;
    }

private:
    double byte_time() const {
        const double footprint =
            static_cast<double>(point_count(step_.launch)) * (loaded_bytes_ + stored_bytes_);
        return footprint > static_cast<double>(family_.cache_bytes) ? family_.far_byte_time
                                                                    : family_.near_byte_time;
    }

    double replay_time() const {
        double time = 0;
        for_each_kernel(request_.replay, [&](const Step& step) {
            const auto points = static_cast<double>(point_count(step.launch));
            double bytes = 0;
            for (const DType type : step.kernel.buffers) bytes += bytes_of(type);
            const double units =
                limits_.gpu ? family_.units : std::clamp<double>(points / 65536, 1, family_.units);
            time += family_.launch_time +
                    points / units * std::max<double>(cost_of(step.kernel), bytes * byte_time());
        });
        return time;
    }

    bool fits_gpu(const CellBlock& block) const {
        Stencil stencil = stencil_;
        stencil.invocations = block.invocations;
        stencil.cells = block.cells;
        const int cells = product(block.cells);
        // A quarter of the registers is left for addresses and edges.
        return product(block.invocations) <= std::min(limits_.invocations, family_.roomy_group) &&
               shared_bytes_of(stencil) <= limits_.shared_bytes &&
               cells * (loaded_bytes_ + stored_bytes_) / 4 <= family_.registers * 3 / 4 &&
               cells * code_size_ <= family_.longest_kernel * 4 / 3;
    }

    /// Long rows, and as much of the other axes as stays in a core's cache.
    PerAxis cpu_tile() const {
        auto cells = static_cast<double>(cpu_tile_bytes) / (loaded_bytes_ + stored_bytes_);
        PerAxis tile{};
        for (int d = rank_ - 1; d >= 0; --d) {
            const double wanted = d == rank_ - 1 && d > 0 ? 1024.0 / (d * d) : std::pow(cells, 1.0 / (d + 1));
            tile[d] = static_cast<std::int64_t>(wanted);
            cells /= static_cast<double>(stencil_.wraps[d] ? tile[d] : std::min(tile[d], grid_[d]));
        }
        return tile;
    }

    void try_depths(const TilingChoice& shape) {
        for (const std::int64_t depth : {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 256, 4096})
            consider(shape, std::min(depth, most_steps_));
    }

    void consider(TilingChoice tiling, std::int64_t depth) {
        double cells = 1;
        for (int d = 0; d < rank_; ++d) {
            if (grid_[d] > tiling.tile[d] || stencil_.wraps[d]) {
                tiling.halo[d] = round_up(depth * stencil_.reach[d], limits_.gpu && d == rank_ - 1 ? 4 : 1);
            }
            if (tiling.tile[d] <= 2 * tiling.halo[d]) return;
            const std::int64_t count = ceil_div(grid_[d], tiling.tile[d] - 2 * tiling.halo[d]);
            if (!limits_.gpu) tiling.tile[d] = ceil_div(grid_[d], count) + 2 * tiling.halo[d];
            tiling.tiles *= count;
            cells *= static_cast<double>(tiling.tile[d]);
        }
        if (cells * code_size_ * static_cast<double>(depth) > static_cast<double>(family_.dispatch_work) / 8)
            return;
        const double rounds = std::max(1.0, static_cast<double>(tiling.tiles) / family_.units);
        const auto passes = static_cast<double>(ceil_div(request_.steps, depth));
        tiling.depth = depth;
        tiling.time =
            passes * (family_.launch_time + rounds * cells * (loaded_bytes_ + stored_bytes_) * byte_time()) +
            static_cast<double>(request_.steps) * rounds * cells * cell_cost_;
        if (tiling.time >= time_to_beat_) return;
        time_to_beat_ = tiling.time;
        best_ = tiling;
    }

    const LoopRequest& request_;
    const Limits& limits_;
    const Family& family_;
    const Step& step_;
    const Stencil& stencil_;
    const std::vector<std::int64_t>& grid_;
    int rank_;
    std::int64_t most_steps_;
    int cell_cost_ = 0;
    int code_size_ = 0;
    int loaded_bytes_ = 0;
    int stored_bytes_ = 0;
    double time_to_beat_ = 0;
    std::optional<TilingChoice> best_;
};

}  // namespace

std::optional<TilingChoice> choose_tiling(const LoopRequest& request, const Step& step,
                                          const Stencil& stencil, std::int64_t most_steps) {
    return Tiler(request, step, stencil, most_steps).choose();
}

}  // namespace vgpu::ir
