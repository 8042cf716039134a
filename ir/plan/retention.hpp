#pragma once

// The bound on arrays that only delayed work keeps alive. runtime/record/retention.hpp holds it between
// evaluations, and this file within one.

#include <algorithm>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// What a plan is made for.
enum class Priority : bool { speed, memory };

/// The bytes that may be retained. Evaluating early costs fusion, so a few arrays always may.
constexpr std::int64_t retention_budget(std::int64_t largest_array_bytes) {
    return std::max<std::int64_t>(16 << 20, 2 * largest_array_bytes);
}

/// The bytes of a plan's buffers that are neither inputs nor results.
std::int64_t working_bytes(const Plan& plan);

/// Whether a plan's working space is well beyond the budget.
bool may_retain_too_much(const Plan& plan);

/// Stores each value that would otherwise wait, fused into a late consumer, while a budget of arrays is made.
/// The graph must still be in the program's order.
Graph store_early(const Graph& graph, const Limits& limits);

}  // namespace vgpu::ir
