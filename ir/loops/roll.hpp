#pragma once

#include <span>
#include <utility>

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

struct RolledGraph {
    Graph graph;
    std::vector<std::pair<int, int>> equal_scalars;  ///< As in `Plan`.
};

/// Turns the repeated steps that a plain `for` leaves in a graph into loops.
/// A scalar of a step becomes a series, unless it has one value in all steps among `traced_scalars`. Slices
/// that move or shrink steadily get the step as their index.
RolledGraph roll_loops(const Graph& graph, std::span<const Bits> traced_scalars);

}  // namespace vgpu::ir
