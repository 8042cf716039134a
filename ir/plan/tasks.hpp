#pragma once

#include <optional>
#include <vector>

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Stored values that are computed together. Only maps and reductions have a builder, or several members.
struct Group {
    std::vector<int> members;
    std::vector<int> statements;  ///< What each member stores or combines.
    std::optional<BodyBuilder> builder;
};

/// Appends the kernels of a group.
void add_tasks(TaskList& list, const Group& group, const Graph& graph, const Cuts& cuts,
               const Limits& limits);

/// Appends the steps that copy one whole buffer to another.
void add_copy(Plan& plan, int from, int to, std::int64_t bytes, const Limits& limits);

}  // namespace vgpu::ir
