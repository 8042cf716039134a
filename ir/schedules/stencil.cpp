#include "ir/schedules/stencil.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {
namespace {

/// Whether a tile keeps a fair middle, and the series have room.
bool allows_depth(const Stencil& stencil, const Step& step, std::int64_t depth) {
    for (int d = 0; d < step.kernel.rank; ++d) {
        const std::int64_t halo = depth * stencil.reach[d];
        if (halo > 0 &&
            4 * std::max<std::int64_t>(halo, stencil.cells[d]) > step.launch.of<Stencil>().tile[d])
            return false;
    }
    return 2 * depth * step.kernel.series.count <= SeriesArguments::capacity;
}

}  // namespace

// The caller sets the steps. A halo changes by whole blocks, so a cell keeps its place in its invocation's
// block, and thus its code.
void Stencil::share_out(const Kernel& kernel, const Limits& /*limits*/, TuningParameter /*parameter*/,
                        Launch& launch) const {
    launch.groups = 1;
    for (int d = 0; d < kernel.rank; ++d) {
        if (std::int64_t& halo = std::get<Arguments>(launch.own).halo[d]; halo > 0) {
            const std::int64_t odd = halo % cells[d];
            halo = odd + round_up(std::max<std::int64_t>(launch.steps * reach[d] - odd, 0), cells[d]);
        }
        launch.groups *= tiles_along(launch, d);
    }
}

std::vector<std::int64_t> Stencil::tuning_parameters(const Step& step) const {
    const std::int64_t planned = step.launch.steps;
    std::vector<std::int64_t> depths{2, 4, 8, 12, 16, 24, 32, 64};
    std::erase_if(depths, [&](std::int64_t depth) {
        return step.launch.groups == 1 || depth == planned || 4 * depth < planned || depth > 2 * planned ||
               !allows_depth(*this, step, depth);
    });
    return depths;
}

void Stencil::add_to(Key& key) const {
    key.add(planes.size(), states.size(), shuffles);
    for (const DType type : planes) key.add(type);
    for (const auto& [next, access] : states) key.add(next, access);
    for (int d = 0; d < max_grid_rank; ++d) key.add(wraps[d], reach[d], invocations[d], cells[d]);
    for (const Stage& stage : stages) {
        key.add(stage.box, stage.base, stage.thin, stage.taps.size());
        for (const auto& [plane, shift] : stage.taps) key.add(plane, shift[0], shift[1], shift[2]);
    }
}

std::int64_t tiles_along(const Launch& launch, int axis) {
    const auto& [tile, halo] = launch.of<Stencil>();
    return ceil_div(launch.extents[axis], tile[axis] - 2 * halo[axis]);
}

Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift) {
    Neighbour neighbour;
    int cell_stride = 1;
    for (int d = max_grid_rank - 1; d >= 0; --d) {
        const int extent = stencil.cells[d];
        const int target = cell / cell_stride % extent + shift[d];
        const int within = (target % extent + extent) % extent;
        neighbour.cell += within * cell_stride;
        neighbour.way[d] = (target - within) / extent;
        cell_stride *= extent;
    }
    return neighbour;
}

int shared_bytes_of(const Stencil& stencil) {
    std::map<DType, std::int64_t> most_edges;
    for (const Stage& stage : stencil.stages) {
        std::map<DType, std::set<std::pair<int, int>>> edges;
        for (int cell = 0; cell < product(stencil.cells); ++cell) {
            for (const Tap& tap : stage.taps) {
                const Neighbour neighbour = neighbour_of(stencil, cell, tap.shift);
                if (!neighbour.is_own()) edges[stencil.planes[tap.plane]].emplace(tap.plane, neighbour.cell);
            }
        }
        for (const auto& [type, cells] : edges)
            most_edges[type] = std::max(most_edges[type], std::ssize(cells));
    }
    int bytes = 0;
    for (const auto& [type, edges] : most_edges)
        bytes += static_cast<int>(edges) * std::max(4, bytes_of(type));
    return bytes * product(stencil.invocations);
}

}  // namespace vgpu::ir
