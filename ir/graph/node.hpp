#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/graph/bounds.hpp"
#include "ir/graph/operation.hpp"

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
struct Roster;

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

/// A lower bound on the pending nodes behind a node, kept in constant time per node.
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

    /// Gives up a reference, and says so, unless it is the last. `drop_last_reference` does that.
    bool unreference_unless_last() {
        std::int32_t count = references.load(std::memory_order_acquire);
        while (count > 1 && !references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel)) {
        }
        return count > 1;
    }

    std::span<const NodeRef> operands() const {
        return many_operands.empty() ? std::span(few_operands).first(few_count) : std::span(many_operands);
    }

    // Any thread may use these.
    std::atomic<std::int32_t> references = 0;
    /// The number of the innermost traced loop whose state the value depends on, or 0.
    std::uint64_t open_loop = 0;
    /// The number of the latest loop that another thread was tracing when a draw behind the value was made.
    std::uint64_t drawn_during = 0;
    Place* place = nullptr;
    Bounds bounds;  ///< An index array that they keep in range needs no check.
    NodeRef fault;  ///< Null, or what tells whether an index was out of range: see faults.hpp.
    std::unique_ptr<const Checks> checks;     ///< Those that a fault stands for, if they are known.
    std::atomic<std::uint64_t> identity = 0;  ///< See `identity_of`.
    std::atomic<bool> taped = false;          ///< A gradient's tape has or had the value.
    /// The value was assigned to a variable, so it is likely to be a solver's state.
    std::atomic<bool> assigned = false;
    bool is_element = false;  ///< A scalar that the host took from an array, or computed from such.
    Backlog backlog;
    /// When the node was made, relative to others. Never less than an operand's.
    std::uint64_t serial = 0;

    // Its list, if it is enrolled. That list's lock guards the neighbours.
    Roster* roster = nullptr;
    Node* older = nullptr;
    Node* newer = nullptr;

    // Evaluation changes these, so they need the lock of `place`.
    bool computed_before = false;  ///< An evaluation passed through this node without storing it.
    std::uint8_t few_count = 0;
    std::int32_t visit = -1;  ///< The node's position in the flattening under way.
    std::array<NodeRef, 3> few_operands;
    std::vector<NodeRef> many_operands;
    NodeRef nonzero;  ///< The positions of its true elements, evaluated, once they have been found.
    std::shared_ptr<Storage> storage;         ///< Set by evaluation, which also drops the operands.
    std::shared_ptr<const std::string> name;  ///< The user's, if any. No plan depends on it.

    const Operation operation;
};

/// Makes a node on the place of its first operand, and merges its operands' faults, loops and backlogs.
/// The operands must be as `Operation` describes them.
NodeRef make_node(const Operation& operation, std::span<Node* const> operands);

/// Makes a node without operands.
NodeRef make_leaf(const Operation& operation, Place* place);

/// Makes the node of a complex array. Nothing is recorded on it, and it is never evaluated: its parts are.
NodeRef make_pair(Node& re, Node& im);

/// Makes a node that is evaluated already.
NodeRef make_stored(const Operation& input, Place* place, std::shared_ptr<Storage> storage);

/// Of a pending loop or custom kernel.
int result_count(const Node& node);

/// The bytes of a pending node's value, or of all the results of a loop or a custom kernel.
std::int64_t bytes_to_store(const Node& node);

/// A number that no other node has had or will have. Unlike its address, it may outlive the node.
std::uint64_t identity_of(Node& node);

/// Gives a node its data, and lets go of its operands.
void set_storage(Node& node, std::shared_ptr<Storage> storage);

/// Gives up what seemed a node's last reference, and frees the node if it still was.
void drop_last_reference(Node* node) noexcept;

inline NodeRef::NodeRef(Node* node) noexcept : node_(node) {
    if (node_ != nullptr) node_->references.fetch_add(1, std::memory_order_relaxed);
}

[[gnu::always_inline]] inline NodeRef::~NodeRef() {
    if (node_ != nullptr && !node_->unreference_unless_last()) drop_last_reference(node_);
}

}  // namespace vgpu::ir
