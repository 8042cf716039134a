#pragma once

#include <span>

#include "ir/graph/node.hpp"

namespace vgpu::runtime {

/// Makes a node as `ir::make_node` does, and evaluates what has too many pending nodes behind it.
ir::NodeRef record(const ir::Operation& operation, std::span<ir::Node* const> operands);

/// Makes where this thread's next work is cut independent of its earlier work, so that a second run of a
/// program meets the plans of the first.
void start_cuts_anew();

/// Changes the fault of a node that was just recorded. Another thread may be evaluating it already.
void set_fault(ir::Node& node, ir::NodeRef fault);

/// Changes whenever this thread records, evaluates or inspects anything.
std::uint64_t activity();
void note_activity();

}  // namespace vgpu::runtime
