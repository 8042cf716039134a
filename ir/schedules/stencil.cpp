#include "ir/schedules/stencil.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {
namespace {

/// Whether a tile keeps a fair middle, and the series have room.
bool allows_depth(const Stencil& stencil, const Step& step, std::int64_t depth) {
    const auto& [tile, halo, time] = step.launch.of<Stencil>();
    for (int d = 0; d < step.kernel.rank; ++d) {
        const std::int64_t needed = depth * stencil.reach[d];
        if (halo[d] > 0 && 4 * std::max<std::int64_t>(needed, stencil.cells[d]) > tile[d]) return false;
    }
    return 2 * depth * step.kernel.series.count <= SeriesArguments::capacity;
}

void add_stage_to(Key& key, const Stage& stage) {
    key.add(stage.body, stage.round, stage.lag, stage.taps.size(), stage.planes.size());
    for (const int tap : stage.taps) key.add(tap);
    for (const int plane : stage.planes) key.add(plane);
}

}  // namespace

// The caller sets the steps.
void Stencil::share_out(const Kernel& /*kernel*/, const Limits& /*limits*/, TuningParameter parameter,
                        Launch& launch) const {
    auto& [tile, halo, time] = std::get<Arguments>(launch.own);
    if (streams) tile[0] = ceil_div(tile[0] * parameter.value_or(8), 8);
    halo = halo_for(*this, launch);
    launch.groups = tile_count(launch);
    launch.team = product(invocations);
}

std::vector<std::int64_t> Stencil::tuning_parameters(const Step& step) const {
    // The tiles set the order of a total's additions.
    if (step.launch.groups == 1 || has_totals()) return {};
    const std::int64_t planned = step.launch.steps;
    std::vector<std::int64_t> parameters;
    if (streams) return {3, 4, 6, 11, 16};
    for (const std::int64_t steps : {2, 4, 8, 12, 16, 24, 32, 64}) {
        if (!next.empty() && steps != planned && 4 * steps >= planned && steps <= 2 * planned &&
            allows_depth(*this, step, steps))
            parameters.push_back(steps);
    }
    return parameters;
}

bool Stencil::has_totals() const { return std::ranges::count(observations, -1, &Observation::positions) > 0; }

void Stencil::add_to(Key& key) const {
    key.add(planes.size(), given_planes, next.size(), taps.size(), stages.size(), interior_stages.size(),
            usual.size(), outputs.size(), observations.size(), streams, lag, warm_up, depth, layers_per_turn,
            shuffles, alternates);
    for (const Plane& plane : planes) key.add(plane.type, plane.is_uniform, plane.lag);
    for (const int plane : next) key.add(plane);
    for (const auto& [plane, shift] : taps) key.add(plane, shift[0], shift[1], shift[2]);
    add_stage_to(key, uniform_stage);
    for (const Stage& stage : stages) add_stage_to(key, stage);
    for (const Stage& stage : interior_stages) add_stage_to(key, stage);
    for (const auto& [box, holds_most] : usual) key.add(box, holds_most);
    for (const auto& [plane, access, box] : outputs) key.add(plane, access, box);
    for (const auto& [plane, positions, combine, buffer, box] : observations)
        key.add(plane, positions, combine, buffer, box);
    for (const int access : same_strides) key.add(access);
    for (int d = 0; d < max_grid_rank; ++d) key.add(wraps[d], reach[d], margin[d], invocations[d], cells[d]);
}

std::int64_t tiles_along(const Launch& launch, int axis) {
    const auto& [tile, halo, time] = launch.of<Stencil>();
    return ceil_div(launch.extents[axis], tile[axis] - 2 * halo[axis]);
}

std::int64_t tile_count(const Launch& launch) {
    std::int64_t count = 1;
    for (int d = 0; d < rank_of(launch); ++d) count *= tiles_along(launch, d);
    return count;
}

PerAxis halo_for(const Stencil& stencil, const Launch& launch) {
    PerAxis halo{};
    for (int d = stencil.first_layer_axis(); d < rank_of(launch); ++d) {
        // Along the last axis, blocks must start at whole vectors.
        const std::int64_t lanes = d + 1 == rank_of(launch) ? std::min(stencil.cells[d], 4) : 1;
        halo[d] = round_up(stencil.margin[d], lanes);
        if (stencil.wraps[d] || launch.extents[d] + 2 * halo[d] > launch.of<Stencil>().tile[d])
            halo[d] = round_up(launch.steps * stencil.reach[d], lanes);
    }
    return halo;
}

std::vector<int> histories_of(const Stencil& stencil, const std::vector<Stage>& stages) {
    std::vector<int> histories(stencil.planes.size());
    for (const Stage& stage : stages) {
        for (const int number : stage.taps) {
            const Tap& tap = stencil.taps[number];
            histories[tap.plane] = std::max(histories[tap.plane], stencil.age_of(tap, stage));
        }
    }
    return histories;
}

Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift) {
    Neighbour neighbour;
    int cell_stride = 1;
    for (int d = max_grid_rank - 1; d >= stencil.first_layer_axis(); --d) {
        const int extent = stencil.cells[d];
        const int target = cell / cell_stride % extent + shift[d];
        const int within = (target % extent + extent) % extent;
        neighbour.cell += within * cell_stride;
        neighbour.way[d] = (target - within) / extent;
        cell_stride *= extent;
    }
    return neighbour;
}

std::set<Edge> edges_of(const Stencil& stencil, const std::vector<Stage>& stages, int round) {
    std::set<Edge> edges;
    for (const Stage& stage : stages) {
        for (const int number : stage.round == round ? std::span(stage.taps) : std::span<const int>()) {
            const Tap& tap = stencil.taps[number];
            for (int cell = 0; cell < product(stencil.cells); ++cell) {
                const Neighbour neighbour = neighbour_of(stencil, cell, tap.shift);
                if (!neighbour.is_own())
                    edges.insert({tap.plane, stencil.age_of(tap, stage), neighbour.way, neighbour.cell});
            }
        }
    }
    return edges;
}

bool is_shuffled(const Stencil& stencil, int rank, const Edge& edge) {
    return stencil.shuffles && std::count(edge.way.begin(), edge.way.begin() + rank - 1, 0) == rank - 1;
}

int shared_bytes_of(const Stencil& stencil, int rank) {
    std::map<DType, std::int64_t> most_offered;
    for (int round = 0; round <= stencil.stages.back().round; ++round) {
        std::map<DType, std::set<std::tuple<int, int, int>>> offered;
        for (const Edge& edge : edges_of(stencil, stencil.stages, round)) {
            if (!is_shuffled(stencil, rank, edge))
                offered[stencil.planes[edge.plane].type].emplace(edge.plane, edge.age, edge.cell);
        }
        for (const auto& [type, cells] : offered)
            most_offered[type] = std::max(most_offered[type], std::ssize(cells));
    }
    int bytes = 0;
    for (const auto& [type, count] : most_offered)
        bytes += static_cast<int>(count) * std::max(4, bytes_of(type)) * (stencil.alternates ? 2 : 1);
    // Totals of one type share their memory, so this errs on the safe side.
    for (const Observation& observation : stencil.observations)
        bytes +=
            observation.positions < 0 ? std::max(4, bytes_of(stencil.planes[observation.plane].type)) : 0;
    return bytes * product(stencil.invocations);
}

}  // namespace vgpu::ir
