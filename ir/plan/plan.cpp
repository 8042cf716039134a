#include "ir/plan/plan.hpp"

#include "ir/graph/simplify.hpp"
#include "ir/loops/nest.hpp"
#include "ir/loops/roll.hpp"
#include "ir/plan/buffers.hpp"
#include "ir/plan/cuts.hpp"
#include "ir/plan/expand.hpp"
#include "ir/plan/fuse.hpp"
#include "ir/plan/phases.hpp"
#include "ir/plan/retention.hpp"

namespace vgpu::ir {
namespace {

Plan plan_kernels(const Graph& program, const Limits& limits, Priority priority) {
    Graph graph = simplify(program);
    if (limits.gpu) graph = simplify(expand_for_gpu(graph));
    Cuts cuts = choose_cuts(graph);
    cut_to_fit(graph, limits, cuts);
    if (cut_hazards(graph, cuts)) cut_to_fit(graph, limits, cuts);
    Schedule schedule = fuse(graph, cuts, limits, priority);
    schedule = fuse_rows(std::move(schedule), limits);
    schedule = fuse_epilogues(std::move(schedule), limits);
    return assign_buffers(std::move(schedule), graph.donated, limits);
}

}  // namespace

Plan make_plan(Graph graph, const Limits& limits) {
    graph = roll_loops(nest_loops(graph));
    Plan plan = plan_kernels(graph, limits, Priority::speed);
    if (!may_retain_too_much(plan)) return plan;
    // Sparing memory costs kernels, so it must earn them.
    Plan frugal = plan_kernels(store_early(graph, limits), limits, Priority::memory);
    return std::move(2 * working_bytes(frugal) <= working_bytes(plan) ? frugal : plan);
}

}  // namespace vgpu::ir
