#pragma once

#include "ir/base/limits.hpp"
#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Moves the kernels that are the same in each step of a loop to before it. That includes sorting
/// the constant positions of a scatter, which then becomes a segmented sum.
Graph hoist_from_loops(Graph graph, const Limits& limits);

}  // namespace vgpu::ir
