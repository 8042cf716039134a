#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Merges views, removes operations that do nothing or work on nothing, shares common subexpressions and
/// drops what no output needs. No result changes by a bit, and no rule looks at a scalar's value.
Graph simplify(Graph graph);

}  // namespace vgpu::ir
