#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Plans each loop among the tasks. A pointwise body keeps its state in registers, a stencil is tiled in time
/// where that pays, and any other body replays a plan of its own.
TaskList plan_loops(TaskList list, const Graph& graph, const Limits& limits, std::int64_t runs);

/// Why a loop would run only one step per launch. Empty if it would run several.
std::string reason_to_replay(const Value& loop, const Limits& limits);

}  // namespace vgpu::ir
