#pragma once

#include <span>

#include "ir/graph/node.hpp"

namespace vgpu::runtime {

/// Makes a node as `ir::make_node` does, and evaluates what has too many pending nodes behind it.
ir::NodeRef record(const ir::Operation& operation, std::span<ir::Node* const> operands);

/// Changes the fault of a node that was just recorded. Another thread may be evaluating it already.
void set_fault(ir::Node& node, ir::NodeRef fault);

/// Changes whenever this thread records, evaluates or inspects anything.
std::uint64_t activity();
void note_activity();

}  // namespace vgpu::runtime
