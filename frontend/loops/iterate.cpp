#include "vgpu/iterate.hpp"

#include <algorithm>
#include <limits>

#include "frontend/array/checks.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/taped_loop.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/loops/replay.hpp"
#include "ir/graph/faults.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/record/record.hpp"

namespace vgpu {

using namespace frontend;
using detail::Arrays;

namespace {

void check_next(const Arrays& state, const Arrays& next) {
    if (next.size() != state.size())
        fail("iterate: the body gives {} arrays for a state of {}", next.size(), state.size());
    for (std::size_t k = 0; k < state.size(); ++k) {
        check_same_device("iterate", state[0], next[k]);
        if (shape_of(next[k]) != shape_of(state[k]) || type_of(next[k]) != type_of(state[k])) {
            fail("iterate: the body changes state {} from {} {} to {} {}: it must keep its shape and type", k,
                 to_string(type_of(state[k])), to_string(shape_of(state[k])), to_string(type_of(next[k])),
                 to_string(shape_of(next[k])));
        }
    }
}

TracedBody trace_body(const OpenLoop& loop, detail::LoopBody body, const Arrays& initial) {
    TracedBody traced{.step = loop.step()};
    for (const Array& a : initial) {
        check_same_device("iterate", initial[0], a);
        traced.state.push_back(loop.stand_in(shape_of(a), type_of(a)));
    }
    Arrays arguments = traced.state;
    traced.next = body(traced.step, arguments);
    check_next(traced.state, traced.next);
    vary_missed_draws(loop, traced);
    return traced;
}

/// The number of the innermost other loop that a loop depends on, or 0. Throws if one has ended.
std::uint64_t enclosing_loop(const TracedBody& body, const Arrays& initial) {
    const auto has_ended = [](std::uint64_t loop) { return loop != 0 && !OpenLoop::is_open(loop); };
    const auto refuse = [](std::string_view user) {
        fail("iterate: {} a value from the body of another loop, which has ended", user);
    };
    std::uint64_t innermost = 0;
    for (const Array& a : initial) {
        if (has_ended(node_of(a).open_loop)) refuse("the state starts from");
        innermost = std::max(innermost, node_of(a).open_loop);
    }
    for (const Array& a : body.next) {
        if (node_of(a).open_loop > body.number()) refuse("the body uses");
    }
    for (const ir::Node* node :
         nodes_behind(body.next, [&](const ir::Node& each) { return body.has(each); })) {
        if (body.has(*node)) continue;
        if (has_ended(node->open_loop)) refuse("the body uses");
        innermost = std::max(innermost, node->open_loop);
    }
    return innermost;
}

Arrays rolled(const OpenLoop& open, TracedBody body, std::uint64_t enclosing, std::int64_t steps,
              Arrays initial) {
    const std::size_t count = initial.size();
    ir::NodeRef fault;
    for (const Array& a : body.next) fault = ir::merge_faults(fault, node_of(a).fault);
    // A fault that may arise on any step is carried as one more state.
    const bool carries_fault = fault && body.has(*fault);
    if (carries_fault) {
        initial.push_back(primitive::constant(0, ir::fault_type, {}, place_of(body.step)));
        body.state.push_back(open.stand_in({}, ir::fault_type));
        body.next.push_back(
            Access::wrap(ir::merge_faults(share(body.state.back()), std::exchange(fault, {}))));
    }
    for (const Array& a : initial) fault = ir::merge_faults(fault, node_of(a).fault);

    std::vector<ir::Node*> operands;
    for (const Arrays* list : {&initial, &body.state, &body.next}) {
        for (const Array& a : *list) operands.push_back(&node_of(a));
    }
    operands.push_back(&node_of(body.step));
    const ir::NodeRef loop = record_loop(steps, operands, enclosing);

    const auto result = [&](std::size_t k) {
        return runtime::record(ir::result_of(node_of(initial[k]).operation, static_cast<int>(k)),
                               std::array{loop.get()});
    };
    if (carries_fault) fault = ir::merge_faults(fault, result(count));
    Arrays results;
    for (std::size_t k = 0; k < count; ++k) {
        results.push_back(Access::wrap(result(k)));
        runtime::set_fault(node_of(results.back()), fault);
    }
    return results;
}

Arrays run_steps(std::int64_t steps, std::optional<std::int64_t> steps_before, detail::LoopBody body,
                 Arrays state) {
    if (std::ranges::any_of(state, is_complex)) {
        const std::vector<DType> types = types_of(state);
        const auto on_parts = [&](const Array& step, const Arrays& parts) {
            Arrays now = from_real_parts(parts, types);
            const Arrays next = body(step, now);
            check_next(state, next);
            return real_parts(next);
        };
        return from_real_parts(run_steps(steps, steps_before, on_parts, real_parts(state)), types);
    }
    constexpr std::int64_t most_steps = std::numeric_limits<std::int32_t>::max();
    if (steps < 0 || steps > most_steps)
        fail("iterate: the number of steps is {}, but must be from 0 to {}", steps, most_steps);
    if (state.empty()) fail("iterate: the state has no arrays");
    ++runtime::counters().loops_traced;
    const OpenLoop loop(place_of(state[0]), steps, steps_before);
    TracedBody traced = trace_body(loop, body, state);
    const std::uint64_t enclosing = enclosing_loop(traced, state);
    if (steps == 0) return state;
    if (std::ranges::none_of(state, Tape::any_has) && std::ranges::none_of(traced.next, Tape::any_has))
        return rolled(loop, std::move(traced), enclosing, steps, std::move(state));
    if (!is_worth_a_backward_loop(traced, steps))
        return Replay(traced).unrolled(primitive::constant_like(traced.step, 0), steps, std::move(state));
    Arrays results = rolled(loop, traced, enclosing, steps, state);
    Tape::note_loop(std::make_shared<const TapedLoop>(std::move(traced), steps), state, results);
    return results;
}

}  // namespace

Arrays detail::run_loop(std::int64_t steps, LoopBody body, Arrays state) {
    return run_steps(steps, std::nullopt, body, std::move(state));
}

Iterated<Arrays> detail::run_loop_until(std::int64_t max_steps, std::int64_t check_every, LoopBody body,
                                        LoopTest done, Arrays state) {
    if (max_steps < 0) fail("iterate_until: the number of steps {} is negative", max_steps);
    if (check_every < 1) fail("iterate_until: check_every is {}, but must be at least 1", check_every);
    Iterated<Arrays> run{std::move(state)};
    while (!run.converged && run.steps < max_steps) {
        const std::int64_t steps = std::min(check_every, max_steps - run.steps);
        run.state = run_steps(steps, run.steps, body, std::move(run.state));
        run.steps += steps;
        Arrays copy = run.state;
        run.converged = done(copy);
    }
    return run;
}

}  // namespace vgpu
