#pragma once

// Counting what a mask selects waits for the device, and cannot be done at all if the mask depends on a
// loop's state. But a selection can go uncounted through elementwise functions and back under the same mask,
// which is one `where` over whole arrays.

#include "frontend/indexing/subscripts.hpp"

namespace vgpu::frontend {

/// What the region's subscripts select from `a`, uncounted until its shape or its elements are needed.
Array masked_selection(const Array& a, const std::shared_ptr<const detail::MaskedRegion>& region);

/// Applies an elementwise function to operands of which some are uncounted. `function` gets their whole
/// arrays, or else the counted selections.
using OfOperands = std::function<Array(std::span<const Operand>)>;
Array apply_to_masked(DType result, std::span<const Operand> operands, const OfOperands& function);

/// What a value is at every place of a region, if the number of places that the mask selects does not matter.
std::optional<Array> over_whole_region(const Array& value, const detail::MaskedRegion& region);

/// An uncounted selection of single elements, in their places among zeros.
struct UncountedSelection {
    Array among_zeros;
    Array mask;
};
std::optional<UncountedSelection> in_their_places(const Array& selection);

/// Throws if the mask depends on a loop's state.
void require_countable(const Array& mask);

}  // namespace vgpu::frontend
