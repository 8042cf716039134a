#pragma once

// A small pending value, such as a solver's energy or a sensor's cell, pins the large array that it comes
// from. A program that collects one in each step would keep every step's grid. So each thread watches those
// that nothing has used yet, and evaluates them when they pin too much.

#include <span>

#include "ir/node.hpp"

namespace vgpu::runtime {

/// Whether `watch_pins` has anything to do for an operation that reads `operand`.
inline bool may_pin(ir::Op op, const ir::Node& operand) {
    return ir::is_view(op) || op == ir::Op::reduce || op == ir::Op::gather || op == ir::Op::matmul ||
           operand.pins.load(std::memory_order_relaxed);
}

/// Takes a node that has just been made. It may evaluate earlier ones.
void watch_pins(const ir::NodeRef& node, std::span<ir::Node* const> operands);

/// Lets go of the values that are evaluated, or that the program has dropped. Until then they look wanted.
void drop_idle_pins();

}  // namespace vgpu::runtime
