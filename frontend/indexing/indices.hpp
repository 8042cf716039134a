#pragma once

// Indices that the user gives: checked against their axis, and counted from its start.

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

std::int64_t checked_index(Name name, std::int64_t index, const Shape& shape, int axis);

/// The result has the index type of `shape`. Indices that the host does not know are checked on the device,
/// and reading anything that is computed from them throws if one was out of range.
Array checked_indices(Name name, const Array& indices, const Shape& shape, int axis);

}  // namespace vgpu::frontend
