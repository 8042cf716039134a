#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Replaces each loop whose steps do not depend on each other, as in `out(i) = f(a(i))`, with operations on
/// arrays that have an axis for the step.
Graph vectorise_loops(Graph graph);

}  // namespace vgpu::ir
