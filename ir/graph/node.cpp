#include "ir/graph/node.hpp"

#include <algorithm>

#include "ir/graph/custom.hpp"
#include "ir/graph/faults.hpp"
#include "ir/graph/roster.hpp"

namespace vgpu::ir {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

void claim_backlog(Node& node, std::span<Node* const> operands) {
    std::int64_t deepest = 0;
    std::int64_t claimed = 1;
    for (Node* operand : operands) {
        // Two threads may both claim a shared operand. That only brings an evaluation forward.
        claimed += operand->backlog.unclaimed.load(relaxed);
        operand->backlog.unclaimed.store(0, relaxed);
        deepest = std::max(deepest, operand->backlog.total.load(relaxed));
    }
    node.backlog.unclaimed.store(claimed, relaxed);
    node.backlog.total.store(std::max(deepest + 1, claimed), relaxed);
}

NodeRef new_node(const Operation& operation, Place* place) {
    auto* node = new Node(operation);
    node->place = place;
    node->references.store(1, relaxed);
    return NodeRef::adopt(node);
}

NodeRef with_bounds(NodeRef node) {
    if (is_integer(node->operation.type)) node->bounds = infer_bounds(*node);
    return node;
}

}  // namespace

NodeRef make_leaf(const Operation& operation, Place* place) {
    return with_bounds(new_node(operation, place));
}

NodeRef make_node(const Operation& operation, std::span<Node* const> operands) {
    // An atomic write waits for all earlier writes, so the operands are counted before the node is filled in.
    std::array<NodeRef, 3> few;
    const std::size_t few_count = operands.size() <= few.size() ? operands.size() : 0;
    for (std::size_t k = 0; k < few_count; ++k) few[k] = NodeRef(operands[k]);

    NodeRef node = new_node(operation, operands.front()->place);
    node->few_count = static_cast<std::uint8_t>(few_count);
    node->few_operands.swap(few);
    if (few_count == 0) node->many_operands = std::vector<NodeRef>(operands.begin(), operands.end());
    for (const Node* operand : operands) {
        node->open_loop = std::max(node->open_loop, operand->open_loop);
        node->drawn_during = std::max(node->drawn_during, operand->drawn_during);
        node->serial = std::max(node->serial, operand->serial);
        if (operand->fault) node->fault = merge_faults(node->fault, operand->fault);
    }
    claim_backlog(*node, operands);
    return with_bounds(std::move(node));
}

NodeRef make_pair(Node& re, Node& im) {
    const Operation& part = re.operation;
    // An assignment to a slice needs the slice's map and serial.
    NodeRef node = new_node({.op = Op::pair,
                             .type = part.type == float64 ? complex128 : complex64,
                             .shape = part.shape,
                             .map = part.map},
                            re.place);
    node->serial = re.serial;
    node->few_operands = {NodeRef(&re), NodeRef(&im)};
    node->few_count = 2;
    node->open_loop = std::max(re.open_loop, im.open_loop);
    return node;
}

NodeRef make_stored(const Operation& input, Place* place, std::shared_ptr<Storage> storage) {
    NodeRef node = make_leaf(input, place);
    set_storage(*node, std::move(storage));
    return node;
}

int result_count(const Node& node) {
    return node.operation.custom ? node.operation.custom->outputs
                                 : LoopOperands(node.operands().size()).states;
}

std::int64_t bytes_to_store(const Node& node) {
    if (!has_results(node.operation.op)) return byte_count(node.operation);
    std::int64_t bytes = 0;
    for (const NodeRef& start : node.operands().first(result_count(node)))
        bytes += byte_count(start->operation);
    return bytes;
}

std::uint64_t identity_of(Node& node) {
    static std::atomic<std::uint64_t> last = 0;
    std::uint64_t none = 0;
    if (node.identity.load(relaxed) == none) node.identity.compare_exchange_strong(none, ++last, relaxed);
    return node.identity.load(relaxed);
}

void set_storage(Node& node, std::shared_ptr<Storage> storage) {
    node.storage = std::move(storage);
    node.few_count = 0;
    node.few_operands = {};
    node.many_operands.clear();
    node.backlog.total.store(0, relaxed);
    node.backlog.unclaimed.store(0, relaxed);
}

void drop_last_reference(Node* node) noexcept {
    // Dead nodes wait in a list that runs through their `fault` field, so this neither recurses nor
    // allocates.
    Node* waiting = nullptr;
    Departures departures;
    const auto drop = [&](Node* target) {
        while (target != nullptr && departures.unreference(*target)) {
            NodeRef fault = std::exchange(target->fault, NodeRef::adopt(waiting));
            waiting = target;
            target = fault.release();
        }
    };
    drop(node);
    while (waiting != nullptr) {
        Node* dead = waiting;
        waiting = dead->fault.release();
        for (NodeRef& operand : dead->few_operands) drop(operand.release());
        for (NodeRef& operand : dead->many_operands) drop(operand.release());
        drop(dead->nonzero.release());
        if (dead->storage || dead->operation.custom)
            departures.unlock();  // Their destructors may do anything.
        delete dead;
    }
}

}  // namespace vgpu::ir
