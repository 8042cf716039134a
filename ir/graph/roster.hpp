#pragma once

// A node knows its operands and not its consumers. To find all pending work, recorded nodes are kept in
// lists.

#include <vector>

#include "ir/graph/node.hpp"

namespace vgpu::ir {

/// Puts a complete node on this thread's list, where it stays until it is freed or found to be evaluated.
void enrol(Node& node);

/// The enrolled nodes of a place that have no storage, operands first. The caller holds the place's lock.
std::vector<NodeRef> pending_nodes(const Place& place);

/// These go around a fork, so that the child finds no list half changed.
void lock_rosters();
void unlock_rosters();

}  // namespace vgpu::ir
