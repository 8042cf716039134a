#pragma once

// An index array is checked on the device, and the error waits for the next read. A fault is the 0-d node
// that carries it: zero if all is well, and else an index that was out of range and the extent of its axis.
// The checks of matrices go the same way.

#include <bit>
#include <string>

#include "ir/graph/node.hpp"

namespace vgpu::ir {

inline constexpr DType fault_type = uint64;

/// The bits of a fault, from the lowest: the width of the extent, the extent, and the signed index.
struct FaultLayout {
    static constexpr int width_bits = 6;

    explicit FaultLayout(std::int64_t extent)
        : index_shift(width_bits + static_cast<int>(std::bit_width(static_cast<Bits>(extent)))),
          low_bits(static_cast<Bits>(extent) << width_bits | (index_shift - width_bits)),
          greatest_index((std::int64_t{1} << (63 - index_shift)) - 1) {}

    int index_shift;
    Bits low_bits;
    std::int64_t
        greatest_index;  ///< It stands for all that are greater, and its negative for all that are less.
};

/// What is wrong with a matrix. Its fault has a width that no extent has.
enum class Defect : std::uint8_t { singular, indefinite, unconverged };
constexpr Bits fault_of(Defect defect) {
    return static_cast<Bits>(defect) << FaultLayout::width_bits | ((1U << FaultLayout::width_bits) - 1);
}

/// The message for a fault that is not zero.
std::string describe_fault(Bits fault);

/// Says that a new node is the fault of `indices` on an axis of `extent`, and so equals any other such.
void name_fault(Node& fault, Node& indices, std::int64_t extent);

/// A fault that is set if either is. Both may be null. It is one of the two if that covers the other, so a
/// loop that uses the same index arrays on each step checks them once.
NodeRef merge_faults(const NodeRef& a, const NodeRef& b);

}  // namespace vgpu::ir
