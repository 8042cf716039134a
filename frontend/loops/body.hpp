#pragma once

// A traced body, and the ways to go through it and to copy it.

#include <functional>
#include <unordered_map>
#include <vector>

#include "frontend/loops/open_loop.hpp"

namespace vgpu::frontend {

/// One call of a loop's body, on stand-ins for the state.
struct TracedBody {
    /// The body of a loop node.
    static TracedBody of(const ir::Node& loop);

    std::uint64_t number() const { return node_of(step).open_loop; }
    /// Whether a node is computed anew on each step, of this loop or of one inside it.
    bool has(const ir::Node& node) const { return node.open_loop >= number(); }

    Array step;
    std::vector<Array> state;
    std::vector<Array> next;
};

/// The nodes behind `roots`, operands and faults first. It includes those that `enters` refuses, but goes no
/// further there.
std::vector<ir::Node*> nodes_behind(std::span<const Array> roots,
                                    const std::function<bool(const ir::Node&)>& enters);

/// Records a loop node. `open_loop` is the innermost other loop that it depends on.
ir::NodeRef record_loop(std::int64_t steps, std::span<ir::Node* const> operands, std::uint64_t open_loop);

/// Records nodes again, with some of what they read replaced.
class Copies {
public:
    /// The node itself, if nothing stands for it.
    ir::Node& of(ir::Node& node) const;
    std::vector<ir::Node*> of(std::span<const ir::NodeRef> nodes) const;
    void replace(const ir::Node& node, Array value) { rebind(copies_[&node], std::move(value)); }
    /// Copies a node that had the given operands, with its check of indices if it has one of its own.
    void copy(const ir::Node& node, std::span<const ir::NodeRef> operands);

private:
    std::unordered_map<const ir::Node*, Array> copies_;
};

/// Makes the draws that other threads made for a body differ on each step, as the body's own do.
void vary_missed_draws(const OpenLoop& loop, TracedBody& body);

}  // namespace vgpu::frontend
