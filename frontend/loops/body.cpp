#include "frontend/loops/body.hpp"

#include <algorithm>

#include "frontend/array/primitives.hpp"
#include "ir/graph/faults.hpp"
#include "runtime/record/record.hpp"

namespace vgpu::frontend {

TracedBody TracedBody::of(const ir::Node& loop) {
    const auto operands = loop.operands();
    const ir::LoopOperands layout(operands.size());
    TracedBody body{.step = array_of(*operands[layout.step()])};
    for (int k = 0; k < layout.states; ++k) {
        body.state.push_back(array_of(*operands[layout.state(k)]));
        body.next.push_back(array_of(*operands[layout.next(k)]));
    }
    return body;
}

std::vector<ir::Node*> nodes_behind(std::span<const Array> roots,
                                    const std::function<bool(const ir::Node&)>& enters) {
    std::unordered_map<const ir::Node*, bool> listed;
    std::vector<ir::Node*> order;
    std::vector<ir::Node*> waiting;
    const auto wait_for = [&](ir::Node* node) {
        if (node != nullptr && !listed.contains(node)) waiting.push_back(node);
    };
    std::for_each(roots.rbegin(), roots.rend(), [&](const Array& a) { wait_for(&node_of(a)); });
    while (!waiting.empty()) {
        ir::Node* node = waiting.back();
        const auto [entry, is_new] = listed.emplace(node, false);
        if (!is_new) {
            if (!std::exchange(entry->second, true)) order.push_back(node);
            waiting.pop_back();
        } else if (enters(*node)) {
            for (const ir::NodeRef& operand : node->operands()) wait_for(operand.get());
            wait_for(node->fault.get());
        }
    }
    return order;
}

ir::NodeRef record_loop(std::int64_t steps, std::span<ir::Node* const> operands, std::uint64_t open_loop) {
    ir::NodeRef loop = runtime::record({.op = Op::loop, .runs = steps}, operands);
    loop->open_loop = open_loop;
    loop->fault = {};
    return loop;
}

ir::Node& Copies::of(ir::Node& node) const {
    const auto copy = copies_.find(&node);
    return copy == copies_.end() ? node : node_of(copy->second);
}

std::vector<ir::Node*> Copies::of(std::span<const ir::NodeRef> nodes) const {
    std::vector<ir::Node*> copies;
    copies.reserve(nodes.size());
    for (const ir::NodeRef& node : nodes) copies.push_back(&of(*node));
    return copies;
}

void Copies::copy(const ir::Node& node, std::span<const ir::NodeRef> operands) {
    Array copy = primitive::record(node.operation, of(operands));
    const auto has_same_fault = [&](const ir::NodeRef& operand) { return operand->fault == node.fault; };
    if (node.fault && std::ranges::none_of(operands, has_same_fault)) {
        const ir::NodeRef own(&of(*node.fault));
        if (own != node.fault) runtime::set_fault(*own, {});
        runtime::set_fault(node_of(copy), ir::merge_faults(node_of(copy).fault, own));
    }
    replace(node, std::move(copy));
}

}  // namespace vgpu::frontend
