#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Merges runs of kernels on one grid into stencils of one step, where the cost model expects a gain. What
/// passes between them then stays in the tiles. The plan is known to run `runs` times.
TaskList merge_into_stencils(TaskList list, const Graph& graph, const Limits& limits, std::int64_t runs);

}  // namespace vgpu::ir
