#include "ir/plan.hpp"

#include "ir/buffers.hpp"
#include "ir/cuts.hpp"
#include "ir/expand.hpp"
#include "ir/fuse.hpp"
#include "ir/loops/nest.hpp"
#include "ir/loops/roll.hpp"
#include "ir/phases.hpp"
#include "ir/simplify.hpp"

namespace vgpu::ir {

Plan make_plan(Graph graph, const Limits& limits) {
    graph = nest_loops(graph);
    graph = roll_loops(graph);
    graph = simplify(graph);
    if (limits.gpu) graph = simplify(expand_for_gpu(graph));
    Cuts cuts = choose_cuts(graph);
    cut_to_fit(graph, limits, cuts);
    if (cut_hazards(graph, cuts)) cut_to_fit(graph, limits, cuts);
    Schedule schedule = fuse(graph, cuts, limits);
    schedule = fuse_rows(std::move(schedule), limits);
    schedule = fuse_tails(std::move(schedule), limits);
    return assign_buffers(std::move(schedule), graph.donated, limits);
}

}  // namespace vgpu::ir
