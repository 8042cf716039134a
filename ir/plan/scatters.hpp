#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Adds a scatter to a graph in a form whose writes a GPU may make in any order, with the same bits for each.
int add_parallel_scatter(Graph& graph, Value scatter);

}  // namespace vgpu::ir
