#pragma once

// A node knows its operands and not its consumers. To find all pending work, recorded nodes are kept in
// lists.

#include <memory>
#include <vector>

#include "ir/graph/node.hpp"

namespace vgpu::ir {

/// Puts a complete node on this thread's list, where it stays until it is freed or found to be evaluated.
void enrol(Node& node);

/// Takes dying nodes off their lists. It keeps a list locked from one to the next, as a step's nodes die
/// together.
class Departures {
public:
    /// Gives up a reference, and says whether it was the last. The caller must then free the node.
    bool unreference(Node& node) {
        return !node.unreference_unless_last() && (node.roster == nullptr || remove(node));
    }
    void unlock() { locked_.reset(); }

private:
    struct Unlock {
        void operator()(Roster* roster) const;
    };

    bool remove(Node& node);

    std::unique_ptr<Roster, Unlock> locked_;
};

/// The enrolled nodes of a place that have no storage, operands first. The caller holds the place's lock.
std::vector<NodeRef> pending_nodes(const Place& place);

/// These go around a fork, so that the child finds no list half changed.
void lock_rosters();
void unlock_rosters();
/// Brings each pending node's backlog down to the number of those that came before it. After a cut, the rest
/// of a step would otherwise go on counting the work that was done.
void bound_backlogs(const Place& place);

}  // namespace vgpu::ir
