#include "ir/loops/nest.hpp"

#include <algorithm>
#include <set>

#include "ir/graph/motion.hpp"

namespace vgpu::ir {
namespace {

/// What the next states need, from the first value that can depend on a state. In order of their making.
std::vector<int> candidates(const Graph& graph, std::vector<int> waiting, int first) {
    std::set<int> found;
    while (!waiting.empty()) {
        const int id = waiting.back();
        waiting.pop_back();
        if (id < first || !found.insert(id).second) continue;
        waiting.insert(waiting.end(), graph[id].operands.begin(), graph[id].operands.end());
    }
    return {found.begin(), found.end()};
}

/// Whether all of a value's elements come from scalars, by a few operations.
bool is_uniform(const Graph& graph, int id, int& operations_left) {
    const Value& value = graph[id];
    if (value.op == Op::scalar || element_count(value.shape) == 1) return true;
    if (operations_left-- <= 0) return false;
    return (is_elementwise(value.op) || is_view(value.op)) &&
           std::ranges::all_of(value.operands,
                               [&](int operand) { return is_uniform(graph, operand, operations_left); });
}

bool is_scaled_input(const Graph& graph, const Value& product) {
    const auto is = [&](Op op, int id) {
        while (is_view(graph[id].op)) id = graph[id].operands[0];
        return graph[id].op == op;
    };
    const int a = product.operands[0];
    const int b = product.operands[1];
    return (is(Op::scalar, a) && is(Op::input, b)) || (is(Op::input, a) && is(Op::scalar, b));
}

bool is_cheaper_than_memory(const Graph& graph, int id) {
    const Value& value = graph[id];
    if (value.op == Op::scalar || value.op == Op::iota || is_view(value.op)) return true;
    if (element_count(value.shape) <= 1) return false;
    int operations_left = 16;
    if (is_uniform(graph, id, operations_left)) return true;
    if (value.op == Op::multiply) return is_scaled_input(graph, value);
    if (value.op != Op::cast) return false;
    const Value& source = graph[value.operands[0]];
    return source.op == Op::iota || (source.type != float16 && bytes_of(source.type) < bytes_of(value.type));
}

/// `first_use` has, for each `state` value so far, the first value that reads it.
int nest(Graph& graph, const Value& loop, const std::unordered_map<int, int>& first_use) {
    const LoopOperands layout(loop.operands.size());
    LoopBuilder builder(graph);
    std::unordered_map<int, int> inner;  // For the values that depend on the state.
    std::vector<int> next(layout.states);
    for (int k = 0; k < layout.states; ++k) {
        const int initial = loop.operands[LoopOperands::initial(k)];
        graph.offer_name(initial, graph[loop.operands[layout.state(k)]].name);
        inner[loop.operands[layout.state(k)]] = builder.add_state(initial);
        next[k] = loop.operands[layout.next(k)];
    }
    const int step = loop.operands[layout.step()];
    inner[step] = builder.add_series(graph[step], {graph[step].slot});

    int first = graph.size();
    for (const auto& [state, stand_in] : inner) {
        if (first_use.contains(state)) first = std::min(first, first_use.at(state));
    }
    const auto varies = [&](int id) { return inner.contains(id); };
    const auto translate = [&](int id) { return varies(id) ? inner.at(id) : builder.capture(id); };
    for (const int id : candidates(graph, next, first)) {
        if (std::ranges::none_of(graph[id].operands, varies)) continue;
        Value value = graph[id];
        for (int& operand : value.operands) operand = translate(operand);
        inner[id] = builder.add(std::move(value));
    }
    for (int& value : next) value = translate(value);
    return builder.finish(next, loop.runs);
}

}  // namespace

Graph nest_loops(Graph graph) {
    if (std::ranges::count(graph.values, Op::state, &Value::op) == 0) return graph;
    std::unordered_map<int, int> first_use;
    return rewrite(std::move(graph), [&](Graph& copy, Value value) {
        const int id =
            value.op == Op::loop && !value.body ? nest(copy, value, first_use) : copy.add(std::move(value));
        for (const int operand : copy[id].operands) {
            if (copy[operand].op == Op::state) first_use.try_emplace(operand, id);
        }
        return id;
    });
}

int LoopBuilder::add_input(int id, bool is_state) {
    operands_.push_back(id);
    body_.graph.donated.push_back(is_state);
    Value value = input(outer_[id], static_cast<int>(operands_.size()) - 1);
    value.name = outer_[id].name;
    value.motion.extents = outer_[id].motion.extents;
    return add(std::move(value));
}

int LoopBuilder::add_state(int initial) { return add_input(initial, true); }

int LoopBuilder::add_series(const Value& scalar, Series series) {
    Value value = literal(scalar.shape, scalar.type, 0);
    value.slot = series.slot;
    value.motion = scalar.motion;
    body_.series.push_back(std::move(series));
    return add(std::move(value));
}

int LoopBuilder::capture(int id) {
    if (const auto known = captured_.find(id); known != captured_.end()) return known->second;
    Value value = outer_[id];
    // In the body, a step is one of this loop's.
    if (!is_cheaper_than_memory(outer_, id) || moves_with(value, step_index))
        return captured_[id] = add_input(id, false);
    for (int& operand : value.operands) operand = capture(operand);
    return captured_[id] = add(std::move(value));
}

int LoopBuilder::finish(const std::vector<int>& next_states, std::int64_t steps) {
    for (const int value : next_states) body_.graph.outputs.push_back({value, body_.states()});
    Value loop({.op = Op::loop, .runs = steps}, std::move(operands_));
    loop.body = std::make_shared<const LoopBody>(std::move(body_));
    return outer_.add(std::move(loop));
}

}  // namespace vgpu::ir
