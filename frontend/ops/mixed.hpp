#pragma once

// Arithmetic on integers that have more digits than the float type of the result. To convert them first would
// round away just what a difference or a comparison asks about, and small GPUs have no float64 to turn to.

#include <optional>

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

/// Whether an operand is an array of integers that `type` may round. As in NumPy, float64 is taken to round
/// none.
bool loses_digits(const Operand& x, DType type);

/// a - b and a + b as float32 or float64, to within the rounding of the result.
Array difference_as(Name name, DType type, const Operand& a, const Operand& b);
Array sum_as(Name name, DType type, const Operand& a, const Operand& b);

/// The result of `op` in the float type `type`, if to convert the operands first would spoil it.
std::optional<Array> apply_mixed(Name name, Op op, DType type, const Operand& a, const Operand& b);

}  // namespace vgpu::frontend
