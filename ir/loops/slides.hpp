#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Turns the gathers and scatters of a body whose positions slide with its step into views and updates that
/// move. A `slide` has the positions of the first two steps as views of an iota, and then the step. It never
/// leaves the array.
Graph follow_slides(const LoopBody& body);

}  // namespace vgpu::ir
