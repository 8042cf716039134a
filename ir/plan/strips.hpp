#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Where a kernel makes a table that is far larger than its inputs, such as of distances, and the next few
/// reduce it row by row, runs them all on one strip of rows after another. No array then holds the table.
TaskList split_into_strips(TaskList list, const Graph& graph, const Limits& limits);

}  // namespace vgpu::ir
