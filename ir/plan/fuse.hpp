#pragma once

#include "ir/plan/cuts.hpp"
#include "ir/plan/retention.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Makes the kernels that compute the stored values. Values of one shape share a kernel where they can, and
/// so do reductions of one shape. On a GPU, a reduction of a whole array joins the values of its shape.
TaskList fuse(const Graph& graph, const Cuts& cuts, const Limits& limits, Priority priority);

}  // namespace vgpu::ir
