#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Plans each loop among the tasks. A pointwise body keeps its state in registers, a stencil is tiled in time
/// where that pays, and any other body replays a plan of its own.
TaskList plan_loops(TaskList list, const Graph& graph, const Limits& limits, std::int64_t runs);

/// Whether a loop would run several steps per launch.
bool fuses_in_time(const Value& loop, const Limits& limits);

}  // namespace vgpu::ir
