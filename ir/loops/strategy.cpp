#include "ir/loops/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/graph/simplify.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/loops/slides.hpp"

namespace vgpu::ir {
namespace {

bool slides_over_constant(const LoopRequest& request, const Cuts& cuts, const Value& value) {
    const int source = source_of_views(request.graph, cuts, value.operands[0]);
    return is_view(value.op) && request.graph[source].operands.empty() && !request.is_state(source);
}

/// Whether a body is made of what a map can do.
bool suits_a_map(const LoopRequest& request) {
    const Graph& graph = request.graph;
    const Cuts cuts = choose_cuts(graph);
    for (int id = 0; id < graph.size(); ++id) {
        const Value& value = graph[id];
        if (!value.motion.extents.empty() ||
            (value.motion.any() && !slides_over_constant(request, cuts, value)))
            return false;
        if (value.op == Op::input) continue;
        const bool reads_memory =
            value.op == Op::gather || (value.op == Op::restride && cuts[value.operands[0]] != Cut::none);
        if (element_count(value.shape) == 0 || (reads_memory && graph[value.operands[0]].op != Op::input))
            return false;
        if (value.op == Op::gather && request.is_state(value.operands[0])) return false;
        const bool is_strided =
            std::ranges::any_of(value.map.step, [](std::int64_t step) { return step != 0 && step != 1; });
        if (value.op == Op::update ? is_strided : !is_mapped(graph, cuts, id)) return false;
    }
    return true;
}

Fusion fuse_steps(const LoopRequest& request) {
    if (request.limits.in_sequence) return {};
    if (request.steps < 2) return {.remark = "there is only one step"};
    if (std::ranges::max(request.replay.buffer_bytes) > request.limits.buffer_bytes)
        return {.remark = "an array is larger than the device's storage block"};
    for (int k = 0; k < request.states(); ++k) {
        if (element_count(request.state(k).shape) == 0) return {.remark = "the body has an empty array"};
        if (!request.state(k).motion.extents.empty()) return {.remark = "a state shrinks or grows"};
    }
    Fusion fusion = suits_a_map(request) ? fuse_pointwise(request) : Fusion();
    if (!fusion.pass && fusion.remark.empty()) fusion = fuse_sweep(request);
    return fusion.pass || !fusion.remark.empty() ? fusion : fuse_stencil(request);
}

/// Plans one step as `replay`, and looks for something better. That may be a sequence, given the graph around
/// it.
Fusion plan_body(const LoopBody& body, std::int64_t steps, const Limits& limits, std::int64_t runs,
                 const Graph* outer, Plan& replay) {
    const Graph graph = follow_slides(body);
    constexpr std::int64_t countless = 1 << 30;
    replay =
        make_plan(graph, limits, std::clamp<std::int64_t>(runs * std::min(steps, countless), 1, countless));
    const Graph simplified = simplify(graph);
    const LoopRequest request{simplified, body.series, steps, limits, replay};
    Fusion fusion = fuse_steps(request);
    if (!fusion.pass && !body.fallback_reason.empty()) fusion.remark = body.fallback_reason;
    if (fusion.pass || outer == nullptr || limits.in_sequence) return fusion;
    Fusion sequence = fuse_sequence(request, outer->traced_scalars);
    if (!sequence.pass) return fusion;
    return {std::move(sequence.pass), fmt::format("{}, since {},", sequence.remark, fusion.remark)};
}

Step plan_loop(const LoopBody& body, std::int64_t steps, const Graph& outer, const Limits& limits,
               std::int64_t runs) {
    Loop loop{.steps = steps, .series = body.series};
    Fusion fusion = plan_body(body, steps, limits, runs, &outer, loop.body);
    if (fusion.pass) {
        loop.body = std::move(*fusion.pass);
        Step& first = loop.body.steps.front();
        if (!first.kernel.is<Stencil>()) first.launch.steps = even_pass(steps, first.launch.steps);
        loop.steps_per_pass = first.launch.steps;
        first.reason = "it is the loop's state";
        fusion.remark += fmt::format(" for {} steps per launch", loop.steps_per_pass);
    } else {
        fusion.remark = "replayed step by step, since " + fusion.remark;
    }
    loop.handover = hand_over(loop.body, limits);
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

std::string reason_to_replay(const Value& loop, const Limits& limits) {
    Plan replay;
    Fusion fusion = plan_body(*loop.body, loop.runs, limits, 1, nullptr, replay);
    return fusion.pass ? "" : std::move(fusion.remark);
}

TaskList plan_loops(TaskList list, const Graph& graph, const Limits& limits, std::int64_t runs) {
    for (Task& task : list.tasks) {
        if (task.loop < 0) continue;
        const Value& loop = graph[task.loop];
        const int first_result = list.array_of[task.loop];
        task.step = plan_loop(with_names(*loop.body, std::span(list.arrays).subspan(first_result)), loop.runs,
                              graph, limits, runs);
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
