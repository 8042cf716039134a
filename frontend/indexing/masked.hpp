#pragma once

// In a loop's body, a mask that depends on the state selects a number of elements that nobody knows. Such a
// selection can still go through elementwise functions and back under the same mask, which is one `where`.

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

/// `whole(mask)`, for a mask that depends on a loop's state. Any use that needs its shape throws.
Array masked_selection(const Array& whole, const Array& mask);

[[noreturn]] Array fail_on_unknown_count();

/// Whether a value is the same for each place that `mask` selects in an array of this rank.
bool suits_any_count(const Operand& value, const Array& mask, int rank);

/// Applies an op as `apply` does, to operands of which some are such selections.
Array apply_to_masked(Name name, Op op, DType type, std::span<const Operand> operands);

/// The array that `value` selects from, if it is such a selection by `mask` from an array of this rank.
const Array* whole_under(const Operand& value, const Array& mask, int rank);

}  // namespace vgpu::frontend
