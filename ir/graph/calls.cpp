#include "ir/graph/calls.hpp"

#include <algorithm>
#include <map>

#include "ir/graph/custom.hpp"

namespace vgpu::ir {
namespace {

class Inliner {
public:
    explicit Inliner(const Graph& graph) {
        for (const Value& value : graph.values)
            free_slot_ = std::max(free_slot_, value.op == Op::input ? 0 : value.slot + 1);
    }

    int operator()(Graph& copy, Value value) {
        if (value.op == Op::result && value.operands[0] < 0)
            return outputs_[-1 - value.operands[0]][value.result];
        if (value.op != Op::invoke) return copy.add(std::move(value));
        outputs_.push_back(add_body(copy, value));
        return -static_cast<int>(outputs_.size());
    }

private:
    std::vector<int> add_body(Graph& copy, const Value& call) {
        const Graph& body = *call.custom->graph;
        // Calls share their constants, which lets a run of them be rolled into a loop.
        std::vector<int>& ids = latest_.try_emplace(&body, body.values.size(), -1).first->second;
        for (int id = 0; id < body.size(); ++id) {
            Value value = body[id];
            if (value.op == Op::input) {
                ids[id] = call.operands[call.custom->outputs + value.slot];
            } else if (ids[id] < 0 || !value.operands.empty() || value.op == Op::state) {
                if (value.op == Op::state) value.slot = free_slot_++;
                for (int& operand : value.operands) operand = ids[operand];
                ids[id] = copy.add(std::move(value));
            }
        }
        std::vector<int> outputs;
        for (const Output& output : body.outputs) outputs.push_back(ids[output.value]);
        return outputs;
    }

    int free_slot_ = 0;
    std::vector<std::vector<int>> outputs_;  ///< Of each call so far. The k-th has the id -1 - k.
    std::map<const Graph*, std::vector<int>> latest_;
};

}  // namespace

Graph inline_calls(Graph graph) {
    if (std::ranges::count(graph.values, Op::invoke, &Value::op) == 0) return graph;
    Inliner inliner(graph);
    return rewrite(std::move(graph), std::move(inliner));
}

}  // namespace vgpu::ir
