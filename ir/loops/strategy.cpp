#include "ir/loops/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/graph/simplify.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/loops/slides.hpp"
#include "ir/plan/tasks.hpp"

namespace vgpu::ir {
namespace {

bool slides_over_constant(const LoopRequest& request, const Cuts& cuts, const Value& value) {
    const int source = source_of_views(request.graph, cuts, value.operands[0]);
    return is_view(value.op) && request.graph[source].operands.empty() && !request.is_state(source);
}

/// What keeps the steps of a body from being fused, whatever the strategy.
std::optional<std::string> find_barrier(const LoopRequest& request) {
    const Graph& graph = request.graph;
    if (request.steps < 2) return "there is only one step";
    if (std::ranges::max(request.replay.buffer_bytes) > request.limits.buffer_bytes)
        return "an array is larger than the device's storage block";
    const Cuts cuts = choose_cuts(graph);
    for (int id = 0; id < graph.size(); ++id) {
        const Value& value = graph[id];
        if (!value.motion.extents.empty()) return "the body has a slice that shrinks or grows";
        if (value.motion.any() && !slides_over_constant(request, cuts, value))
            return "a slice of the state, or of what the body computes, moves from step to step";
        if (value.op == Op::input) continue;
        if (element_count(value.shape) == 0) return "the body has an empty array";
        if (value.op == Op::restride && cuts[value.operands[0]] != Cut::none &&
            graph[value.operands[0]].op != Op::input) {
            return "the body reshapes what it computes";
        }
        if (value.op == Op::update) {
            if (std::ranges::any_of(value.map.step, [](std::int64_t step) { return step != 0 && step != 1; }))
                return "the body assigns to a strided slice";
        } else if (!is_mapped(graph, cuts, id) ||
                   (value.op == Op::gather &&
                    (graph[value.operands[0]].op != Op::input || request.is_state(value.operands[0])))) {
            return fmt::format("the body has a {}, which needs the whole array", info(value.op).name);
        }
    }
    for (int k = 0; k < request.states(); ++k) {
        if (element_count(request.state(k).shape) == 0) return "the body has an empty array";
    }
    return std::nullopt;
}

Plan plan_of_kernel(Step step, const LoopRequest& request) {
    const std::vector<std::int64_t>& bytes = request.replay.buffer_bytes;
    Plan plan{.buffer_bytes = {bytes.begin(), bytes.begin() + request.replay.input_count},
              .input_count = request.replay.input_count};
    for (int k = 0; k < request.states(); ++k) {
        plan.results.push_back({plan.input_count + k, k});
        plan.buffer_bytes.push_back(bytes[k]);
    }
    plan.steps.push_back(std::move(step));
    return plan;
}

/// Gives each next state a buffer that is the loop's to overwrite, and no other state's.
void separate_results(Plan& body, const Limits& limits) {
    std::vector<bool> taken(body.buffer_bytes.size());
    std::fill(taken.begin() + std::ssize(body.results), taken.begin() + body.input_count, true);
    for (Result& result : body.results) {
        if (!taken[result.buffer]) {
            taken[result.buffer] = true;
            continue;
        }
        const std::int64_t bytes = body.buffer_bytes[result.buffer];
        add_copy(body, result.buffer, static_cast<int>(body.buffer_bytes.size()), bytes, limits);
        result.buffer = static_cast<int>(body.buffer_bytes.size());
        body.buffer_bytes.push_back(bytes);
    }
}

/// Swaps each result into its state's place. Only buffers of one size change places.
std::vector<int> find_handover(const Plan& body) {
    std::vector<int> handover(body.buffer_bytes.size());
    for (int k = 0; k < std::ssize(handover); ++k) handover[k] = k;
    for (const Result& result : body.results)
        std::iter_swap(handover.begin() + result.target, std::ranges::find(handover, result.buffer));
    return handover;
}

Fusion fuse_steps(const LoopRequest& request) {
    if (auto barrier = find_barrier(request)) return {.remark = std::move(*barrier)};
    Fusion fusion = fuse_pointwise(request);
    return fusion.step || !fusion.remark.empty() ? fusion : fuse_stencil(request);
}

Step plan_loop(const LoopBody& body, std::int64_t steps, const Limits& limits) {
    const Graph graph = follow_slides(body);
    Loop loop{.steps = steps, .body = make_plan(graph, limits), .series = body.series};
    const Graph simplified = simplify(graph);
    const LoopRequest request{simplified, body.series, steps, limits, loop.body};
    Fusion fusion = fuse_steps(request);
    if (fusion.step) {
        loop.steps_per_pass = fusion.step->launch.steps = even_pass(steps, fusion.step->launch.steps);
        fusion.remark += fmt::format(" for {} steps per launch", loop.steps_per_pass);
        fusion.step->reason = "it is the loop's state";
        loop.body = plan_of_kernel(std::move(*fusion.step), request);
    } else {
        fusion.remark = "replayed step by step, since " + fusion.remark;
        separate_results(loop.body, limits);
    }
    loop.handover = find_handover(loop.body);
    return {.loop = std::make_shared<const Loop>(std::move(loop)), .reason = std::move(fusion.remark)};
}

/// A loop's body, in which each state is called what the loop's result is.
LoopBody with_names(LoopBody body, std::span<const Stored> results) {
    for (Value& value : body.graph.values) {
        if (value.op != Op::input || value.slot >= body.states()) continue;
        value.name = results[value.slot].name;
        body.graph.offer_name(body.graph.outputs[value.slot].value, value.name);
    }
    return body;
}

}  // namespace

TaskList plan_loops(TaskList list, const Graph& graph, const Limits& limits) {
    for (Task& task : list.tasks) {
        if (task.loop < 0) continue;
        const Value& loop = graph[task.loop];
        const int first_result = list.array_of[task.loop];
        task.step = plan_loop(with_names(*loop.body, std::span(list.arrays).subspan(first_result)), loop.runs,
                              limits);
        const Plan& body = task.step.loop->body;
        for (int k = 0; k < std::ssize(body.buffer_bytes); ++k) {
            int array = k < body.input_count ? list.array_of[loop.operands[k]]
                                             : list.add_array(uint8, body.buffer_bytes[k]);
            if (k < loop.body->states()) array = task.edits.emplace_back(Edit{array, first_result + k}).to;
            task.step.buffers.push_back(array);
        }
    }
    return list;
}

}  // namespace vgpu::ir
