#pragma once

#include "ir/node.hpp"

namespace vgpu::ir {

/// Says that a new node is the fault of `indices` on an axis of `extent`, and so equals any other such.
void name_fault(Node& fault, Node& indices, std::int64_t extent);

/// A fault that is set if either is. Both may be null. It is one of the two if that covers the other, so a
/// loop that uses the same index arrays on each step checks them once.
NodeRef merge_faults(const NodeRef& a, const NodeRef& b);

}  // namespace vgpu::ir
