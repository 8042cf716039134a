#include <algorithm>

#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {
namespace {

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
    std::vector<Result> results;
    for (int k = 0; k < request.states(); ++k) {
        results.push_back({list.add_array(request.state(k)), k});
        draft.store(next[k], results.back().buffer, dense_address(domain));
    }
    Step step = std::move(draft.step);
    merge_axes(step);
    for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k)
        step.kernel.accesses[k].steps = step.launch.addresses[k].rates[step_index] != 0;
    return as_pass(std::move(step), list, std::move(results), request,
                   "pointwise, with the state in registers");
}

}  // namespace vgpu::ir
