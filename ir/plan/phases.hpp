#pragma once

#include "ir/plan/task_list.hpp"

// Passes that split and join kernels before they have a layout.

namespace vgpu::ir {

/// Runs the passes below, lays the kernels out and assigns their buffers.
Plan complete_plan(TaskList list, const std::vector<bool>& donated, const Limits& limits);

/// Where a GPU splits a long reduction or product into chunks, lets its last group finish the totals, or
/// adds the kernels that do.
TaskList finish_reductions(TaskList list, const Limits& limits);

/// Joins a reduction along rows with the kernels after it that need only each row's own results, as in a
/// softmax. A row then comes from main memory once, and from the cache in the later bodies.
TaskList fuse_rows(TaskList list, const Limits& limits);

/// On a GPU, lets a matrix product or a transform apply the map that alone needs it, such as a bias and an
/// activation, and a reduction apply the maps of its totals.
TaskList fuse_epilogues(TaskList list, const Limits& limits);

}  // namespace vgpu::ir
