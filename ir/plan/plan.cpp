#include "ir/plan/plan.hpp"

#include <algorithm>

#include "ir/graph/calls.hpp"
#include "ir/graph/simplify.hpp"
#include "ir/grids/merge.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/loops/hoist.hpp"
#include "ir/loops/nest.hpp"
#include "ir/loops/reshape.hpp"
#include "ir/loops/roll.hpp"
#include "ir/loops/strategy.hpp"
#include "ir/loops/vectorise.hpp"
#include "ir/plan/buffers.hpp"
#include "ir/plan/cuts.hpp"
#include "ir/plan/expand.hpp"
#include "ir/plan/fuse.hpp"
#include "ir/plan/phases.hpp"
#include "ir/plan/pieces.hpp"
#include "ir/plan/retention.hpp"
#include "ir/plan/short_axes.hpp"
#include "ir/plan/strips.hpp"

namespace vgpu::ir {
namespace {

Plan plan_kernels(const Graph& program, const Limits& limits, std::int64_t runs, Priority priority) {
    Graph graph = simplify(program);
    if (std::ranges::any_of(graph.values, has_own_kernel, &Value::op)) {
        graph = unroll_short_sums(graph, limits);
        if (limits.in_sequence) graph = products_as_sums(graph);
        graph = simplify(limits.gpu ? expand_for_gpu(graph, limits) : graph);
    }

    Cuts cuts = choose_cuts(graph);
    cut_to_fit(graph, limits, cuts);
    if (cut_hazards(graph, cuts)) cut_to_fit(graph, limits, cuts);

    TaskList list = fuse(graph, cuts, limits, priority);
    if (!limits.in_sequence) {
        list = split_into_strips(std::move(list), graph, limits);
        list = merge_into_stencils(std::move(list), graph, limits, runs);
    }
    graph.traced_scalars = program.traced_scalars;
    list = plan_loops(std::move(list), graph, limits, runs);
    return complete_plan(std::move(list), graph.donated, limits);
}

}  // namespace

Plan complete_plan(TaskList list, const std::vector<bool>& donated, const Limits& limits) {
    list = split_into_pieces(std::move(list), limits);
    list = finish_reductions(std::move(list), limits);
    if (!limits.in_sequence) list = fuse_epilogues(fuse_rows(std::move(list), limits), limits);
    for (Task& task : list.tasks) {
        if (!task.step.loop) lay_out(task.step, limits);
    }
    return assign_buffers(std::move(list), donated, limits);
}

Plan make_plan(Graph graph, const Limits& limits, std::int64_t runs) {
    const std::vector<Bits> traced_scalars = std::move(graph.traced_scalars);
    RolledGraph rolled = roll_loops(nest_loops(inline_calls(std::move(graph))), traced_scalars);
    graph = hoist_from_loops(reshape_loops(vectorise_loops(std::move(rolled.graph)), limits), limits);
    graph.traced_scalars = traced_scalars;
    Plan plan = plan_kernels(graph, limits, runs, Priority::speed);
    if (may_retain_too_much(plan)) {
        // Sparing memory costs kernels, so it must earn them.
        Plan frugal = plan_kernels(store_early(graph, limits), limits, runs, Priority::memory);
        if (2 * working_bytes(frugal) <= working_bytes(plan)) plan = std::move(frugal);
    }
    plan.equal_scalars = std::move(rolled.equal_scalars);
    for (const Step& step : plan.steps) {
        if (step.loop)
            std::ranges::copy(step.loop->body.equal_scalars, std::back_inserter(plan.equal_scalars));
    }
    return plan;
}

bool accepts(const Plan& plan, std::span<const Bits> scalars) {
    return std::ranges::all_of(plan.equal_scalars,
                               [&](const auto& pair) { return scalars[pair.first] == scalars[pair.second]; });
}

std::int64_t launches_of(const Plan& plan) {
    std::int64_t launches = 0;
    for (const Step& step : plan.steps)
        launches += step.loop
                        ? ceil_div(step.loop->steps, step.loop->steps_per_pass) * launches_of(step.loop->body)
                        : 1;
    return launches;
}

}  // namespace vgpu::ir
