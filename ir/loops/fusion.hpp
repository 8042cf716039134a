#pragma once

// The strategies that run several steps of a loop in one launch, and what they share.

#include <optional>
#include <string>
#include <vector>

#include "ir/plan/cuts.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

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

/// A strategy's answer.
struct Fusion {
    /// Its results are the next states. Its first kernel's `Launch::steps` is the most steps that it may
    /// take.
    std::optional<Plan> pass;
    std::string remark;  ///< What it does, or why it does not apply.
};

/// Leaves the remark empty if the body is not pointwise, so that it may yet be a stencil.
Fusion fuse_pointwise(const LoopRequest& request);
/// Leaves the remark empty if it does not apply, as does `fuse_sequence`.
Fusion fuse_sweep(const LoopRequest& request);
Fusion fuse_stencil(const LoopRequest& request);
/// A plain `for` in the body becomes an inner loop if its scalars were traced equal, which the pass then
/// assumes.
Fusion fuse_sequence(const LoopRequest& request, std::span<const Bits> traced_scalars);

/// Lays out a kernel in which each point takes its steps alone, and gives it as many as a launch may have.
Fusion as_pass(Step step, const TaskList& list, std::vector<Result> results, const LoopRequest& request,
               std::string remark);

/// Gives the `Loop::handover` that swaps each result into its state's place, and adds the copies that this
/// needs. Only buffers of one size change places.
std::vector<int> hand_over(Plan& body, const Limits& limits);

inline constexpr const char* too_long = "one step is too long for one kernel";
inline constexpr const char* too_many_buffers = "one kernel would need more buffers than the device has";

/// Whether the code between these cuts is short enough to need no others.
bool needs_no_more_cuts(const Graph& graph, const Cuts& cuts, Limits limits);

/// Moves the scalars that change with each step behind the others.
void separate_series(Step& step, const std::vector<Series>& series);

/// The most steps whose series fit one launch.
std::int64_t most_steps_per_launch(const Step& step, std::int64_t steps);

/// Far below the iterations at which some drivers stop a loop.
inline constexpr std::int64_t longest_kernel_loop = 4096;

}  // namespace vgpu::ir
