#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Gives each array a buffer. An array that is no longer needed leaves its buffer to a later one, in place if
/// its last reader allows. Of the inputs, only the `donated` ones are ever written.
Plan assign_buffers(TaskList list, const std::vector<bool>& donated, const Limits& limits);

}  // namespace vgpu::ir
