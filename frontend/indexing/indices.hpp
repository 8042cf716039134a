#pragma once

// Indices that the user gives: checked against their axis, and counted from its start.

#include "frontend/array/checks.hpp"
#include "runtime/execute/buffer.hpp"

namespace vgpu::frontend {

std::int64_t checked_index(Name name, std::int64_t index, const Shape& shape, int axis);

enum class Negatives : std::uint8_t { from_end, refused };

/// The result has the index type of `shape`. Indices that the host does not know are checked on the device,
/// and reading anything that is computed from them throws if one was out of range.
Array checked_indices(Name name, const Array& indices, const Shape& shape, int axis,
                      Negatives negatives = Negatives::from_end);

/// What is known of some indices without evaluating them.
std::optional<runtime::ValueRange> known_range(const Array& indices);

}  // namespace vgpu::frontend
