#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/operation.hpp"

namespace vgpu::ir {

/// A node's data, and the device that it lives on. The runtime gives both their meaning.
struct Storage {
    virtual ~Storage() = default;
};
struct Place {};

/// The storage of an evaluated loop: that of each state.
struct LoopStorage : Storage {
    std::vector<std::shared_ptr<Storage>> states;
};

/// Why an evaluation happens.
enum class Occasion : std::uint8_t {
    request,   ///< The user wants the roots.
    overflow,  ///< The pending graph is too large, so all that would keep it alive is stored too.
};

/// Checks of index arrays, in rising order: the identity of each array, and the extent that it indexes.
using Checks = std::vector<std::pair<std::uint64_t, std::int64_t>>;

struct Node;

/// Shares ownership of a node. Any thread may drop the last one, and no chain of nodes is too long to drop.
class NodeRef {
public:
    NodeRef() = default;
    explicit NodeRef(Node* node) noexcept;
    NodeRef(const NodeRef& other) noexcept : NodeRef(other.node_) {}
    NodeRef(NodeRef&& other) noexcept : node_(other.release()) {}
    NodeRef& operator=(NodeRef other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }
    ~NodeRef();
    friend void swap(NodeRef& a, NodeRef& b) noexcept { std::swap(a.node_, b.node_); }

    /// Takes over a reference that `release` gave up.
    static NodeRef adopt(Node* node) noexcept {
        NodeRef ref;
        ref.node_ = node;
        return ref;
    }
    Node* release() noexcept { return std::exchange(node_, nullptr); }

    Node* get() const { return node_; }
    Node* operator->() const { return node_; }
    Node& operator*() const { return *node_; }
    explicit operator bool() const { return node_ != nullptr; }
    friend bool operator==(const NodeRef&, const NodeRef&) = default;

private:
    Node* node_ = nullptr;
};

/// A lower bound on what a pending node keeps alive, kept in constant time per node.
/// `unclaimed` is the part that no consumer has counted yet, so that shared operands count once.
struct Backlog {
    std::atomic<std::int64_t> total = 0;
    std::atomic<std::int64_t> unclaimed = 0;
};

/// One value in the DAG.
struct Node {
    explicit Node(const Operation& what) : operation(what) {}

    // A solver makes and frees thousands of nodes in turn, so each thread keeps the memory of some.
    static void* operator new(std::size_t bytes);
    static void operator delete(void* memory) noexcept;

    /// Gives up a reference, and returns whether it was the last. Its sole owner needs no atomic write.
    bool unreference() {
        return references.load(std::memory_order_acquire) == 1 ||
               references.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }

    std::span<const NodeRef> operands() const {
        return many_operands.empty() ? std::span(few_operands).first(few_count) : std::span(many_operands);
    }

    // Any thread may use these.
    std::atomic<std::int32_t> references = 0;
    /// Bit d is set if the value depends on the state of the loop being traced at nesting depth d.
    std::uint32_t open_loops = 0;
    Place* place = nullptr;
    /// Null, or an int64 0-d node that is not zero if an index array behind this value was out of range.
    /// It is then one more than the extent of the indexed axis.
    NodeRef fault;
    std::unique_ptr<const Checks> checks;          ///< Those that a fault stands for, if they are known.
    std::atomic<std::uint64_t> identity = 0;       ///< See `identity_of`.
    std::atomic<std::int64_t> largest_source = 0;  ///< See `largest_source_of`.
    std::atomic<bool> pins = false;                ///< See runtime/pins.hpp.
    /// The value was assigned to a variable, so it is likely to be a solver's state.
    std::atomic<bool> assigned = false;
    Backlog backlog;
    /// When the node was made, relative to others. Never less than an operand's.
    std::uint64_t serial = 0;

    // Evaluation changes these, so they need the lock of `place`.
    bool computed_before = false;  ///< An evaluation passed through this node without storing it.
    std::uint8_t few_count = 0;
    std::int32_t visit = -1;  ///< The node's position in the flattening under way.
    std::array<NodeRef, 3> few_operands;
    std::vector<NodeRef> many_operands;
    std::shared_ptr<Storage> storage;         ///< Set by evaluation, which also drops the operands.
    std::shared_ptr<const std::string> name;  ///< The user's, if any. No plan depends on it.

    const Operation operation;
};

/// Makes a node on the place of its first operand, and merges its operands' faults, open loops and backlogs.
/// The operands must be as `Operation` describes them.
NodeRef make_node(const Operation& operation, std::span<Node* const> operands);

/// Makes a node without operands.
NodeRef make_leaf(const Operation& operation, Place* place);

/// Makes a node that is evaluated already.
NodeRef make_stored(const Operation& input, Place* place, std::shared_ptr<Storage> storage);

/// The bytes of a stored array or a variable. For any other value, those of the largest that it needs.
inline std::int64_t largest_source_of(const Node& node) {
    return node.assigned.load(std::memory_order_relaxed)
               ? byte_count(node.operation)
               : node.largest_source.load(std::memory_order_relaxed);
}

/// A number that no other node has had or will have. Unlike its address, it may outlive the node.
std::uint64_t identity_of(Node& node);

/// Gives a node its data, and lets go of its operands.
void set_storage(Node& node, std::shared_ptr<Storage> storage);

/// Frees a node that has no references left.
void destroy(Node* node) noexcept;

inline NodeRef::NodeRef(Node* node) noexcept : node_(node) {
    if (node_ != nullptr) node_->references.fetch_add(1, std::memory_order_relaxed);
}

inline NodeRef::~NodeRef() {
    if (node_ != nullptr && node_->unreference()) destroy(node_);
}

}  // namespace vgpu::ir
