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
RolledGraph roll_loops(Graph graph, std::span<const Bits> traced_scalars);

/// If most of a graph is one plain loop: the values in which its last whole step ends. The leaves must come
/// first.
std::vector<int> states_after_whole_steps(const Graph& graph);

}  // namespace vgpu::ir
