#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Splits the maps and reductions on arrays that a storage block cannot hold into pieces, each over a part of
/// the domain and with windows on those arrays. Other kernels stay as they are.
TaskList split_into_pieces(TaskList list, const Limits& limits);

/// The extents of the axes that a step does not combine its values over.
Shape outer_shape(const Step& step);
/// The map that puts the totals of a part of a step in their `place` among the whole's, or combines them with
/// what is there.
Step merge_totals(const TaskList& list, int own, int whole, const Shape& outer, const Affine& place,
                  Op combination);

}  // namespace vgpu::ir
