// A draw has no operand that could tell it which loop it is for. One that another thread makes while a body
// is traced belongs to that body only if the body uses it, which is known at the end.

#include <algorithm>

#include "frontend/array/primitives.hpp"
#include "frontend/loops/body.hpp"
#include "runtime/execute/device.hpp"

namespace vgpu::frontend {
namespace {

/// A pending node as it was, since an evaluation may take its operands at any time.
struct Snapshot {
    ir::NodeRef node;
    std::vector<ir::NodeRef> operands;
};

std::vector<Snapshot> nodes_with_missed_draws(const TracedBody& body) {
    const auto has_draws = [&](const ir::Node& node) { return node.drawn_during >= body.number(); };
    std::vector<Snapshot> nodes;
    if (std::ranges::none_of(body.next, has_draws, node_of)) return nodes;
    const auto lock = runtime::device_of(node_of(body.step)).lock_graph();
    for (ir::Node* node : nodes_behind(body.next, has_draws)) {
        if (!has_draws(*node)) continue;
        if (node->storage) {
            fail(
                "iterate: the body uses a draw that another thread made and evaluated, so it would be the "
                "same on every step");
        }
        nodes.push_back({ir::NodeRef(node), {node->operands().begin(), node->operands().end()}});
    }
    return nodes;
}

}  // namespace

void vary_missed_draws(const OpenLoop& loop, TracedBody& body) {
    Copies copies;
    std::vector<Snapshot> nodes = nodes_with_missed_draws(body);
    for (auto& [node, operands] : nodes) {
        const ir::Operation& operation = node->operation;
        if (operation.op == Op::random_bits && loop.missed(*node))
            operands.back() = share(loop.varied(array_of(*operands.back())));
        if (operation.op != Op::loop) {
            copies.copy(*node, operands);
            continue;
        }
        const std::uint64_t open_loop = std::max(node->open_loop, loop.number());
        copies.replace(*node, Access::wrap(record_loop(operation.runs, copies.of(operands), open_loop)));
    }
    for (Array& next : body.next) rebind(next, array_of(copies.of(node_of(next))));
}

}  // namespace vgpu::frontend
