#include "ir/loops/nest.hpp"

#include <algorithm>

#include "ir/index.hpp"

namespace vgpu::ir {
namespace {

int nest(Graph& graph, const Value& loop) {
    const LoopOperands layout(loop.operands.size());
    LoopBuilder builder(graph);
    std::vector<int> inner(graph.values.size(), -1);  // For the values that depend on the state.
    for (int k = 0; k < layout.states; ++k) {
        const int initial = loop.operands[LoopOperands::initial(k)];
        graph.offer_name(initial, graph[loop.operands[layout.state(k)]].name);
        inner[loop.operands[layout.state(k)]] = builder.add_state(initial);
    }
    const int step = loop.operands[layout.step()];
    inner[step] = builder.add_series(graph[step], {graph[step].slot});

    // The graph also has what is left of inner loops' bodies, whose own states mean nothing here.
    std::vector<bool> needed(inner.size());
    for (int k = 0; k < layout.states; ++k) needed[loop.operands[layout.next(k)]] = true;
    for (int id = graph.size() - 1; id >= 0; --id) {
        for (const int operand : graph[id].operands) needed[operand] = needed[operand] || needed[id];
    }

    const auto translate = [&](int id) { return inner[id] >= 0 ? inner[id] : builder.capture(id); };
    for (int id = 0; id < std::ssize(inner); ++id) {
        const auto varies = [&](int operand) { return inner[operand] >= 0; };
        if (!needed[id] || std::ranges::none_of(graph[id].operands, varies)) continue;
        Value value = graph[id];
        for (int& operand : value.operands) operand = translate(operand);
        inner[id] = builder.add(std::move(value));
    }
    std::vector<int> next(layout.states);
    for (int k = 0; k < layout.states; ++k) next[k] = translate(loop.operands[layout.next(k)]);
    return builder.finish(next, loop.count);
}

}  // namespace

Graph nest_loops(const Graph& graph) {
    return rewrite(graph, [](Graph& copy, Value value) {
        return value.op == Op::loop && !value.body ? nest(copy, value) : copy.add(std::move(value));
    });
}

int LoopBuilder::add_input(int id, bool is_state) {
    operands_.push_back(id);
    body_.graph.donated.push_back(is_state);
    Value value = input(outer_[id], static_cast<int>(operands_.size()) - 1);
    value.name = outer_[id].name;
    return add(std::move(value));
}

int LoopBuilder::add_state(int initial) { return add_input(initial, true); }

int LoopBuilder::add_series(const Operation& scalar, Series series) {
    Value value = literal(scalar.shape, scalar.type, 0);
    value.slot = series.slot;
    body_.series.push_back(std::move(series));
    return add(std::move(value));
}

int LoopBuilder::capture(int id) {
    if (const auto known = captured_.find(id); known != captured_.end()) return known->second;
    Value value = outer_[id];
    if (value.op != Op::scalar && value.op != Op::iota && !is_view(value.op))
        return captured_[id] = add_input(id, false);
    for (int& operand : value.operands) operand = capture(operand);
    return captured_[id] = add(std::move(value));
}

int LoopBuilder::finish(const std::vector<int>& next_states, std::int64_t steps) {
    for (const int value : next_states) body_.graph.outputs.push_back({value, body_.states()});
    Value loop({.op = Op::loop, .count = steps}, std::move(operands_));
    loop.body = std::make_shared<const LoopBody>(std::move(body_));
    return outer_.add(std::move(loop));
}

}  // namespace vgpu::ir
