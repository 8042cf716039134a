#include "ir/loops/transplant.hpp"

#include <algorithm>
#include <map>

#include "ir/graph/motion.hpp"

namespace vgpu::ir {

Transplant::Transplant(const Value& loop, const Graph& body, LoopBuilder& builder)
    : body_(body), copies_(body.values.size(), -1) {
    add_ = [&loop, &builder](Value value) {
        if (value.op == Op::input) return builder.capture(loop.operands[value.slot]);
        return builder.add(std::move(value));
    };
    builder.keep_series(loop.body->series);
}

Transplant::Transplant(const Value& loop, const Graph& body, Graph& outer)
    : body_(body), copies_(body.values.size(), -1) {
    add_ = [&loop, &outer](Value value) {
        return value.op == Op::input ? loop.operands[value.slot] : outer.add(std::move(value));
    };
}

int Transplant::operator()(int id) {
    std::vector<bool> needed(id + 1);
    needed[id] = true;
    for (int k = id; k >= 0; --k) {
        for (const int operand : body_[k].operands)
            needed[operand] = needed[operand] || (needed[k] && copies_[k] < 0);
    }
    for (int k = 0; k <= id; ++k) {
        if (!needed[k] || copies_[k] >= 0) continue;
        Value value = body_[k];
        for (int& operand : value.operands) operand = copies_[operand];
        copies_[k] = add_(std::move(value));
    }
    return copies_[id];
}

std::vector<bool> dependents_of(const Graph& body, const std::function<bool(int id)>& test) {
    std::vector<bool> depends(body.values.size());
    for (int id = 0; id < body.size(); ++id)
        depends[id] =
            test(id) || std::ranges::any_of(body[id].operands, [&](int operand) { return depends[operand]; });
    return depends;
}

std::vector<bool> needs_of(const Graph& body, const std::vector<int>& wanted) {
    std::vector<bool> needed(body.values.size());
    for (const int id : wanted) needed[id] = true;
    for (int id = body.size() - 1; id >= 0; --id) {
        for (const int operand : body[id].operands) needed[operand] = needed[operand] || needed[id];
    }
    return needed;
}

bool follows_step(const Value& value, const std::vector<Series>& series) {
    // A loop within the body may read the series too.
    return moves_with(value, step_index) || value.op == Op::loop ||
           (value.op == Op::scalar && std::ranges::count(series, value.slot, &Series::slot) > 0);
}

int state_of(const Graph& body, int state) {
    const auto input = std::ranges::find_if(
        body.values, [&](const Value& value) { return value.op == Op::input && value.slot == state; });
    return static_cast<int>(input - body.values.begin());
}

Graph replace_loops(Graph graph, const std::function<Replacement(Graph&, Value&)>& replace) {
    if (std::ranges::count(graph.values, Op::loop, &Value::op) == 0) return graph;
    // A loop that is replaced stays in the graph, and dies with its results.
    std::map<int, std::vector<int>> replaced;
    return rewrite(std::move(graph), [&](Graph& copy, Value value) {
        if (value.op == Op::result && replaced.contains(value.operands[0]))
            return replaced[value.operands[0]][value.result];
        const Replacement results =
            value.op == Op::loop && value.runs >= 2 ? replace(copy, value) : std::nullopt;
        const int id = copy.add(std::move(value));
        if (results) replaced[id] = *results;
        return id;
    });
}

std::vector<int> add_results(Graph& outer, int loop) {
    std::vector<int> results;
    for (int k = 0; k < outer[loop].body->states(); ++k)
        results.push_back(outer.add({result_of(outer[outer[loop].operands[k]], k), {loop}}));
    return results;
}

}  // namespace vgpu::ir
