#pragma once

#include "ir/cuts.hpp"
#include "ir/retention.hpp"
#include "ir/schedule.hpp"

namespace vgpu::ir {

/// Makes the kernels that compute the stored values. Values of one shape share a kernel where they can, and
/// so do reductions of one shape. On a GPU, a reduction of a whole array joins the values of its shape.
Schedule fuse(const Graph& graph, const Cuts& cuts, const Limits& limits, Priority priority);

}  // namespace vgpu::ir
