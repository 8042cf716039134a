#include "frontend/loops.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "frontend/checks.hpp"
#include "frontend/tape.hpp"
#include "ir/custom.hpp"
#include "ir/faults.hpp"
#include "runtime/device.hpp"
#include "runtime/record.hpp"
#include "vgpu/iterate.hpp"

namespace vgpu {

using namespace frontend;
using detail::Arrays;

namespace {

constexpr std::size_t deepest_nesting = std::numeric_limits<decltype(ir::Node::open_loops)>::digits;

thread_local Arrays steps_being_traced;

/// One call of a loop's body, on stand-ins for the state.
struct TracedBody {
    std::uint32_t bit = 0;
    Array step;
    Arrays state;
    Arrays next;

    bool is_open(const ir::Node& node) const { return (node.open_loops & bit) != 0; }

    Array stand_in(const Shape& shape, DType type, ir::Place* place) const {
        ir::NodeRef node = ir::make_leaf({.op = Op::state, .type = type, .shape = shape}, place);
        node->open_loops = bit;
        return Access::wrap(std::move(node));
    }
};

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

TracedBody trace_body(detail::LoopBody body, const Arrays& initial) {
    if (initial.empty()) fail("iterate: the state has no arrays");
    if (steps_being_traced.size() == deepest_nesting)
        fail("iterate: loops nest at most {} deep", deepest_nesting);
    TracedBody traced{.bit = 1U << steps_being_traced.size()};
    for (const Array& a : initial) {
        check_same_device("iterate", initial[0], a);
        traced.state.push_back(traced.stand_in(shape_of(a), type_of(a), place_of(a)));
    }
    rebind(traced.step, traced.stand_in({}, int32, place_of(initial[0])));

    struct Tracing {
        explicit Tracing(const Array& step) { steps_being_traced.push_back(step); }
        ~Tracing() { steps_being_traced.pop_back(); }
    } const tracing(traced.step);
    Arrays arguments = traced.state;
    traced.next = body(traced.step, arguments);
    check_next(traced.state, traced.next);
    return traced;
}

/// The nodes that the body computes on each step, operands and faults first. No evaluation changes these.
std::vector<ir::Node*> nodes_in_order(const TracedBody& body) {
    std::unordered_map<const ir::Node*, bool> listed{{&node_of(body.step), true}};
    for (const Array& a : body.state) listed[&node_of(a)] = true;
    std::vector<ir::Node*> order;
    std::vector<ir::Node*> waiting;
    const auto wait_for = [&](ir::Node* node) {
        if (node != nullptr && body.is_open(*node) && !listed.contains(node)) waiting.push_back(node);
    };
    std::for_each(body.next.rbegin(), body.next.rend(), [&](const Array& a) { wait_for(&node_of(a)); });
    while (!waiting.empty()) {
        ir::Node* node = waiting.back();
        const auto [entry, is_new] = listed.emplace(node, false);
        if (!is_new) {
            if (!std::exchange(entry->second, true)) order.push_back(node);
            waiting.pop_back();
            continue;
        }
        if (node->operation.op == Op::state)
            fail("iterate: the body uses a value from the body of another loop, which has ended");
        for (const ir::NodeRef& operand : node->operands()) wait_for(operand.get());
        wait_for(node->fault.get());
    }
    return order;
}

/// Records every step on its own, since a gradient needs the values of them all.
Arrays unrolled(const TracedBody& body, const std::vector<ir::Node*>& order, std::int64_t steps,
                Arrays state) {
    std::unordered_map<const ir::Node*, Array> copies;
    const auto copy_of = [&](ir::Node* node) -> ir::Node& {
        return body.is_open(*node) ? node_of(copies.at(node)) : *node;
    };
    std::vector<ir::Node*> operands;
    for (std::int64_t step = 0; step < steps; ++step) {
        rebind(copies[&node_of(body.step)], primitive::constant(step, int32, {}, place_of(body.step)));
        for (std::size_t k = 0; k < state.size(); ++k) rebind(copies[&node_of(body.state[k])], state[k]);
        for (const ir::Node* node : order) {
            if (node->operation.custom) {
                fail("iterate: the custom kernel {} cannot be in a loop that a gradient passes through",
                     node->operation.custom->name);
            }
            operands.clear();
            for (const ir::NodeRef& operand : node->operands()) operands.push_back(&copy_of(operand.get()));
            const Array copy = primitive::record(node->operation, operands);
            const auto inherits = [&](const ir::NodeRef& operand) { return operand->fault == node->fault; };
            ir::NodeRef& fault = node_of(copy).fault;
            if (node->fault && std::ranges::none_of(node->operands(), inherits)) {
                const ir::NodeRef own(&copy_of(node->fault.get()));
                if (body.is_open(*node->fault)) own->fault = {};
                fault = ir::merge_faults(fault, own);
            }
            rebind(copies[node], copy);
        }
        for (std::size_t k = 0; k < state.size(); ++k) state[k] = array_of(copy_of(&node_of(body.next[k])));
    }
    return state;
}

Arrays rolled(TracedBody body, std::int64_t steps, Arrays initial) {
    const std::size_t count = initial.size();
    ir::NodeRef fault;
    for (const Array& a : body.next) fault = ir::merge_faults(fault, node_of(a).fault);
    // A fault that may arise on any step is carried as one more state.
    const bool carries_fault = fault && body.is_open(*fault);
    if (carries_fault) {
        initial.push_back(primitive::constant(0, int64, {}, place_of(body.step)));
        body.state.push_back(body.stand_in({}, int64, place_of(body.step)));
        body.next.push_back(
            Access::wrap(ir::merge_faults(share(body.state.back()), std::exchange(fault, {}))));
    }
    for (const Array& a : initial) fault = ir::merge_faults(fault, node_of(a).fault);

    std::vector<ir::Node*> operands;
    for (const Arrays* list : {&initial, &body.state, &body.next}) {
        for (const Array& a : *list) operands.push_back(&node_of(a));
    }
    operands.push_back(&node_of(body.step));
    const ir::NodeRef loop = runtime::record({.op = Op::loop, .count = steps}, operands);
    loop->open_loops &= ~body.bit;
    loop->fault = {};

    const auto result = [&](std::size_t k) {
        return runtime::record(ir::result_of(node_of(initial[k]).operation, static_cast<std::int64_t>(k)),
                               std::array{loop.get()});
    };
    if (carries_fault) fault = ir::merge_faults(fault, result(count));
    Arrays results;
    for (std::size_t k = 0; k < count; ++k) {
        results.push_back(Access::wrap(result(k)));
        node_of(results.back()).fault = fault;
    }
    return results;
}

}  // namespace

std::span<const Array> frontend::open_steps() { return steps_being_traced; }

Arrays detail::run_loop(std::int64_t steps, LoopBody body, Arrays state) {
    constexpr std::int64_t most_steps = std::numeric_limits<std::int32_t>::max();
    if (steps < 0 || steps > most_steps)
        fail("iterate: the number of steps is {}, but must be from 0 to {}", steps, most_steps);
    TracedBody traced = trace_body(body, state);
    const std::vector<ir::Node*> order = nodes_in_order(traced);
    if (steps == 0) return state;
    // An outer loop's state may come to depend on a parameter only after its first step.
    const bool in_outer_loop = Tape::any_runs() && !steps_being_traced.empty();
    if (in_outer_loop || std::ranges::any_of(state, Tape::any_has) ||
        std::ranges::any_of(traced.next, Tape::any_has)) {
        return unrolled(traced, order, steps, std::move(state));
    }
    return rolled(std::move(traced), steps, std::move(state));
}

Iterated<Arrays> detail::run_loop_until(std::int64_t max_steps, std::int64_t check_every, LoopBody body,
                                        LoopTest done, Arrays state) {
    if (max_steps < 0) fail("iterate_until: the number of steps {} is negative", max_steps);
    if (check_every < 1) fail("iterate_until: check_every is {}, but must be at least 1", check_every);
    Iterated<Arrays> run{std::move(state)};
    while (!run.converged && run.steps < max_steps) {
        const std::int64_t steps = std::min(check_every, max_steps - run.steps);
        run.state = run_loop(steps, body, std::move(run.state));
        run.steps += steps;
        Arrays copy = run.state;
        run.converged = done(copy);
    }
    return run;
}

}  // namespace vgpu
