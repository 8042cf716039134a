#pragma once

#include <optional>
#include <string>

#include "ir/cuts.hpp"
#include "ir/plan.hpp"

namespace vgpu::ir {

/// Makes the step for a loop, still without buffers. A pointwise body keeps its state in registers, a stencil
/// is tiled in time where that pays, and any other body replays its plan.
Step plan_loop(const LoopBody& body, std::int64_t steps, const Limits& limits);

/// Far below the iterations at which some drivers stop a loop.
inline constexpr std::int64_t longest_kernel_loop = 4096;

/// What a strategy is asked to fuse.
struct LoopRequest {
    const Graph& graph;  ///< The body, simplified.
    const std::vector<Series>& series;
    std::int64_t steps;
    const Limits& limits;
    const Plan& replay;  ///< The plan to beat.

    int states() const { return static_cast<int>(graph.outputs.size()); }
    bool is_state(int id) const { return graph[id].op == Op::input && graph[id].slot < states(); }
    const Value& state(int k) const { return graph[graph.outputs[k].value]; }
};

/// A strategy's answer. The buffers of the step are the body's inputs, and then one more for each state.
struct Fusion {
    std::optional<Step> step;  ///< `Launch::steps` is the most steps that one launch may take.
    std::string remark;        ///< What it does, or why it does not apply.
};

Fusion fuse_pointwise(const LoopRequest& request);
Fusion fuse_stencil(const LoopRequest& request);

/// Moves the scalars that change with each step behind the others, and returns the most steps whose values
/// fit one launch. `kernels` are the bodies that refer to the scalars.
std::int64_t separate_series(Step& step, const std::vector<Kernel*>& kernels,
                             const std::vector<Series>& series);

}  // namespace vgpu::ir
