#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Splits the maps and reductions on arrays that a storage block cannot hold into pieces, each over a part of
/// the domain and with windows on those arrays. Other kernels stay as they are.
TaskList split_into_pieces(TaskList list, const Limits& limits);

}  // namespace vgpu::ir
