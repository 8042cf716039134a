#include "frontend/autodiff/taped_loop.hpp"

#include <algorithm>
#include <unordered_set>

namespace vgpu::frontend {
namespace {

std::vector<ir::Node*> nodes_of(const TracedBody& body) {
    return nodes_behind(body.next, [&](const ir::Node& node) { return body.has(node); });
}

}  // namespace

TapedLoop::TapedLoop(TracedBody traced, std::int64_t runs) : body(std::move(traced)), steps(runs) {
    for (ir::Node* node : nodes_of(body)) {
        if (!body.has(*node) && Tape::any_has(array_of(*node))) captures.push_back(array_of(*node));
    }
}

std::vector<bool> TapedLoop::active_states(const std::vector<std::optional<std::size_t>>& sources) const {
    const std::size_t states = body.state.size();
    std::unordered_set<const ir::Node*> active;
    for (std::size_t k = 0; k < sources.size(); ++k) {
        if (sources[k]) active.insert(&node_of(k < states ? body.state[k] : captures[k - states]));
    }
    const std::vector<ir::Node*> nodes = nodes_of(body);
    const auto is_active = [&](const ir::NodeRef& node) { return active.contains(node.get()); };
    for (std::size_t known = 0; std::exchange(known, active.size()) != active.size();) {
        for (const ir::Node* node : nodes) {
            if (body.has(*node) && ir::is_float(node->operation.type) && node->operation.op != Op::bitcast &&
                std::ranges::any_of(node->operands(), is_active))
                active.insert(node);
        }
        for (std::size_t k = 0; k < states; ++k) {
            if (active.contains(&node_of(body.next[k]))) active.insert(&node_of(body.state[k]));
        }
    }
    std::vector<bool> result;
    for (const Array& state : body.state) result.push_back(active.contains(&node_of(state)));
    return result;
}

bool is_worth_a_backward_loop(const TracedBody& body, std::int64_t steps) {
    constexpr std::int64_t fewest_steps = 16;
    // A custom kernel must refuse a gradient at once, and checkpoints need an axis to spare.
    return steps >= fewest_steps &&
           std::ranges::none_of(
               nodes_of(body),
               [&](const ir::Node* node) { return body.has(*node) && node->operation.op == Op::custom; }) &&
           std::ranges::none_of(body.state,
                                [](const Array& a) { return a.ndim() == max_ndim || a.size() == 0; });
}

}  // namespace vgpu::frontend
