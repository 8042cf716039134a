#include <algorithm>

#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {
namespace {

/// A dispatch that the watchdog allows should still have this many groups.
constexpr std::int64_t fewest_groups = 64;

/// For each state, the load that takes, from the second step on, what the step before stored.
std::vector<int> find_feeds(const FusedCode& code, const LoopRequest& request) {
    std::vector<int> feeds(request.states(), -1);
    for (int k = 0; k < std::ssize(code.statements); ++k) {
        if (code.statements[k].op != Op::load) continue;
        const int source = code.reads[code.statements[k].access].value;
        if (request.is_state(source)) feeds[request.graph[source].slot] = k;
    }
    return feeds;
}

/// Whether each point needs only its own element of each state, and loads it once.
bool is_pointwise(const FusedCode& code, const LoopRequest& request) {
    return std::ranges::all_of(code.reads, [&](const Read& read) {
        return read.value < 0 || !request.is_state(read.value) ||
               (same_address(read.address, dense_address(code.domain), code.domain) &&
                std::ranges::count(code.reads, read.value, &Read::value) == 1);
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
    if (!needs_no_more_cuts(graph, cuts, limits)) return {};

    BodyBuilder builder(graph, cuts, domain);
    std::vector<int> next;
    for (const Output& output : graph.outputs)
        next.push_back(builder.use(output.value, Index::identity(domain)));
    const FusedCode& code = builder.code();
    if (!is_pointwise(code, request)) return {};
    if (!code.bulk.within(Bulk::shared_limit(limits))) return {.remark = too_long};
    if (std::ssize(code.sources) + request.states() > limits.buffers) return {.remark = too_many_buffers};

    TaskList list(graph);
    Draft draft(Repeat{.feeds = find_feeds(code, request)}, code, list);
    for (int k = 0; k < request.states(); ++k)
        draft.store(next[k], list.add_array(request.state(k)), dense_address(domain));
    Step step = std::move(draft.step);
    merge_axes(step);
    lay_out(step, limits);
    for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k)
        step.kernel.accesses[k].steps = step.launch.addresses[k].rates[step_index] != 0;

    separate_series(step, request.series);
    std::int64_t steps = most_steps_per_launch(step, request.steps);
    if (limits.gpu) {
        const std::int64_t group_work =
            std::int64_t{limits.group_size()} * step.kernel.lanes.count * cost_of(step.kernel);
        steps = std::min(
            {steps, longest_kernel_loop,
             limits.family.dispatch_work / (group_work * std::min(fewest_groups, step.launch.groups))});
    }
    if (steps < 2) return {.remark = "one step takes as much work or as many scalars as a launch may"};
    step.launch.steps = steps;
    Plan pass{.input_count = request.replay.input_count, .steps = {std::move(step)}};
    for (const Stored& array : list.arrays) pass.buffer_bytes.push_back(array.bytes());
    for (int k = 0; k < request.states(); ++k) pass.results.push_back({pass.input_count + k, k});
    return {std::move(pass), "pointwise, with the state in registers"};
}

}  // namespace vgpu::ir
