#include "frontend/loops/replay.hpp"

#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/tape.hpp"
#include "ir/base/errors.hpp"
#include "ir/graph/custom.hpp"
#include "runtime/record/record.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

using detail::Arrays;

Arrays trace_again(const ir::Node& loop, const Copies& copies) {
    const TracedBody body = TracedBody::of(loop);
    const Replay replay(body);
    Arrays initial;
    for (ir::Node* start : copies.of(loop.operands().first(body.state.size())))
        initial.push_back(array_of(*start));
    const auto take_step = [&](const Array& step, Arrays& state) { return replay(step, state, copies); };
    return detail::run_loop(loop.operation.runs, take_step, std::move(initial));
}

Arrays call_again(const ir::Node& kernel, const Copies& copies) {
    const std::vector<ir::Node*> operands = copies.of(kernel.operands());
    for (ir::Node* operand : operands) {
        if (Tape::any_has(array_of(*operand)))
            fail("iterate: the custom kernel {} cannot be in a loop that a gradient passes through",
                 kernel.operation.custom->name);
    }
    const ir::NodeRef call = runtime::record(kernel.operation, operands);
    Arrays results;
    for (int k = 0; k < ir::result_count(kernel); ++k)
        results.push_back(
            Access::wrap(runtime::record(ir::result_of(operands[k]->operation, k), std::array{call.get()})));
    return results;
}

}  // namespace

Replay::Replay(const TracedBody& body)
    : body_(body), nodes_(nodes_behind(body.next, [&](const ir::Node& node) { return body.has(node); })) {
    std::erase_if(nodes_, [&](const ir::Node* node) {
        return node->open_loop != body.number() || node->operation.op == Op::state;
    });
}

Arrays Replay::operator()(const Array& step, const Arrays& state, Copies copies) const {
    copies.replace(node_of(body_.step), step);
    for (std::size_t k = 0; k < state.size(); ++k) copies.replace(node_of(body_.state[k]), state[k]);
    std::unordered_map<const ir::Node*, Arrays> results;
    for (const ir::Node* node : nodes_) {
        const ir::Operation& operation = node->operation;
        if (ir::has_results(operation.op)) {
            results[node] = (operation.op == Op::loop ? trace_again : call_again)(*node, copies);
        } else if (operation.op == Op::result) {
            copies.replace(*node, results.at(node->operands().front().get())[operation.result]);
        } else {
            copies.copy(*node, node->operands());
        }
    }
    Arrays next;
    for (const Array& a : body_.next) next.push_back(array_of(copies.of(node_of(a))));
    return next;
}

Arrays Replay::unrolled(const Array& first_step, std::int64_t steps, Arrays state,
                        const Copies& copies) const {
    for (std::int64_t step = 0; step < steps; ++step) {
        const Arrays next = (*this)(later_by(first_step, step), state, copies);
        std::ranges::copy(next, state.begin());
    }
    return state;
}

Array later_by(const Array& step, std::int64_t steps) {
    const ir::Operation& operation = node_of(step).operation;
    if (operation.op != Op::scalar) return steps == 0 ? step : step + steps;
    return primitive::constant(static_cast<std::int32_t>(operation.bits) + steps, int32, {}, place_of(step));
}

}  // namespace vgpu::frontend
