#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Rewrites the scatters whose result would depend on the order in which a GPU takes their points.
Graph make_scatters_parallel(const Graph& graph);

}  // namespace vgpu::ir
