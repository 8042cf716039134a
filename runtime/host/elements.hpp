#pragma once

// An element that the host can see becomes a scalar as it is recorded, and so does the arithmetic on it.

#include <optional>

#include "runtime/host/host.hpp"

namespace vgpu::runtime {

/// Whether a 0-d operation may be worth `fold_element`. This needs no lock.
inline bool may_fold(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    const bool picks = operation.op == ir::Op::view && !operands.front()->operation.shape.empty();
    bool has_element = false;
    for (const ir::Node* operand : operands) {
        if (operand->fault || operand->open_loop != 0 || operand->taped.load(std::memory_order_relaxed))
            return false;
        has_element |= operand->is_element;
    }
    return picks || (has_element && ir::is_elementwise(operation.op));
}

/// The value of such an operation, if the host knows its operands. To pick an element from an array, it first
/// carries out the array's pending writes of known elements, if it can do so in place.
std::optional<ir::Bits> fold_element(const Host& host, const ir::Operation& operation,
                                     std::span<ir::Node* const> operands);

}  // namespace vgpu::runtime
