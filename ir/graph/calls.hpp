#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Puts the graph of each call in its place.
Graph inline_calls(Graph graph);

}  // namespace vgpu::ir
