#include "ir/kernel/stencil.hpp"

#include <algorithm>

#include "ir/kernel/body.hpp"

namespace vgpu::ir {

Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift) {
    Neighbour neighbour;
    int cell_stride = 1;
    int invocation_stride = 1;
    for (int d = max_grid_rank - 1; d >= 0; --d) {
        const int extent = stencil.cells[d];
        const int target = cell / cell_stride % extent + shift[d];
        const int within = (target % extent + extent) % extent;
        neighbour.cell += within * cell_stride;
        neighbour.invocation += (target - within) / extent * invocation_stride;
        neighbour.own &= target == within;
        cell_stride *= extent;
        invocation_stride *= stencil.invocations[d];
    }
    return neighbour;
}

std::vector<Edge> edges_of(const Stencil& stencil, const Stage& stage) {
    std::vector<Edge> edges;
    for (int cell = 0; cell < product(stencil.cells); ++cell) {
        for (const Tap& tap : stage.taps) {
            const Neighbour neighbour = neighbour_of(stencil, cell, tap.shift);
            if (!neighbour.own) intern(edges, {tap.plane, neighbour.cell});
        }
    }
    return edges;
}

std::map<DType, int> edge_capacity(const Stencil& stencil) {
    std::map<DType, int> capacity;
    for (const Stage& stage : stencil.stages) {
        std::map<DType, int> counts;
        for (const Edge& edge : edges_of(stencil, stage)) ++counts[stencil.planes[edge.plane]];
        for (const auto& [type, count] : counts) capacity[type] = std::max(capacity[type], count);
    }
    return capacity;
}

}  // namespace vgpu::ir
