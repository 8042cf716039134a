

#include <algorithm>

#include "ir/kernel/geometry.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/plan/schedule.hpp"

namespace vgpu::ir {
namespace {

/// A dispatch that the watchdog allows should still have this many groups.
constexpr std::int64_t fewest_groups = 64;

/// Makes each state's load give, from the second step on, what the step before stored.
void feed_back(Kernel& kernel, const Body& body, const LoopRequest& request) {
    for (int statement = 0; statement < std::ssize(kernel.body); ++statement) {
        if (kernel.body[statement].op != Op::load) continue;
        const int source = body.reads[kernel.body[statement].ref].value;
        if (request.is_state(source)) kernel.stores[request.graph[source].slot].feeds = statement;
    }
}

/// Whether each point needs only its own element of each state, and loads it once.
bool is_pointwise(const Body& body, const LoopRequest& request) {
    return std::ranges::all_of(body.reads, [&](const Read& read) {
        return read.value < 0 || !request.is_state(read.value) ||
               (same_address(read.address, dense_address(body.domain), body.domain) &&
                std::ranges::count(body.reads, read.value, &Read::value) == 1);
    });
}

}  // namespace

Fusion fuse_pointwise(const LoopRequest& request) {
    const Graph& graph = request.graph;
    const Limits& limits = request.limits;
    const Shape& domain = request.state(0).shape;
    for (int k = 0; k < request.states(); ++k) {
        if (request.state(k).shape != domain) return {};
    }
    Cuts cuts(graph.values.size());
    for (int id = 0; id < graph.size(); ++id) cuts[id] = graph[id].op == Op::input ? Cut::given : Cut::none;
    if (!needs_no_more_cuts(graph, cuts)) return {};

    BodyBuilder builder(graph, cuts, domain);
    std::vector<int> next;
    for (const Output& output : graph.outputs)
        next.push_back(builder.use(output.value, Index::identity(domain)));
    const Body& body = builder.body();
    if (!is_pointwise(body, request)) return {};
    if (!body.bulk.within(Bulk::shared_limit())) return {.remark = too_long};
    if (std::ssize(body.sources) + request.states() > limits.buffers) return {.remark = too_many_buffers};

    Schedule schedule(graph);
    Draft draft(KernelKind::repeat, body, schedule);
    for (int k = 0; k < request.states(); ++k)
        draft.store(next[k], schedule.add_array(request.state(k)), dense_address(domain));
    feed_back(draft.step.kernel, body, request);
    Step step = lay_out(std::move(draft.step), limits);

    separate_series(step, {&step.kernel}, request.series);
    std::int64_t steps = most_steps_per_launch(step, request);
    if (limits.gpu) {
        const std::int64_t group_work =
            std::int64_t{group_size(limits)} * step.kernel.lanes * cost_of(step.kernel);
        steps = std::min({steps, longest_kernel_loop,
                          limits.dispatch_work / (group_work * std::min(fewest_groups, step.launch.groups))});
    }
    if (steps < 2) return {.remark = "one step takes as much work or as many scalars as a launch may"};
    step.launch.steps = steps;
    return {std::move(step), "pointwise, with the state in registers"};
}

}  // namespace vgpu::ir
