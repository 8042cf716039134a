#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Turns the repeated steps that a plain `for` leaves in a graph into loops.
/// Each scalar of a step becomes a series, so the plan holds whichever of them change. Slices that move or
/// shrink steadily get the step as their index.
Graph roll_loops(const Graph& graph);

}  // namespace vgpu::ir
