#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// The passes of a Fourier transform. On a GPU the first computes the operands as it loads them.
std::vector<Step> draft_transform(int id, const Graph& graph, const Cuts& cuts, TaskList& list,
                                  const Limits& limits);

/// The most code that either body of a pass may have.
int longest_transform_body(DType type, const Limits& limits);

}  // namespace vgpu::ir
