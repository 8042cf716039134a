#pragma once

// An element that the host can see becomes a scalar as it is recorded, and so does the arithmetic on it.
// These give null where they cannot do that, and the operation must then be recorded.

#include <span>

#include "ir/graph/node.hpp"

namespace vgpu::runtime {

/// The element at a row-major position.
ir::NodeRef fold_element(ir::Node& array, std::int64_t position);
/// An elementwise op on 0-d operands.
ir::NodeRef fold_arithmetic(const ir::Operation& operation, std::span<ir::Node* const> operands);
/// The same for operands whose bits are at hand. The last has the type `from`.
ir::NodeRef fold_arithmetic(ir::Op op, DType from, DType to, const std::array<ir::Bits, 3>& operands,
                            ir::Place* place);
/// A reduction over all axes.
ir::NodeRef fold_total(const ir::Operation& reduction, ir::Node& terms);
/// Whether nothing but its value matters of a node.
inline bool is_plain(const ir::Node& node) {
    return !node.fault && node.open_loop == 0 && node.operation.op != ir::Op::pair &&
           !node.taped.load(std::memory_order_relaxed);
}

/// An array with one element replaced. It writes in place, so the caller must have the only reference to
/// `array`, and take the result instead.
ir::NodeRef fold_write(ir::Node& array, std::int64_t position, const ir::Node& value);

}  // namespace vgpu::runtime
