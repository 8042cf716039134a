#pragma once

// NumPy's rules for which elements a list of subscripts selects.

#include <span>

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

bool has_arrays(std::span<const Subscript> subscripts);

/// The view that subscripts without arrays select.
Array select_view(const Array& a, std::span<const Subscript> subscripts);

struct Positions {
    Array positions;  ///< Row-major in the indexed array, with the shape of the selection.
    bool distinct = false;
};

Positions select_positions(Name name, const Array& a, std::span<const Subscript> subscripts);

/// The mask has the shape of the axes of `shape` that start at `axis`.
void check_mask(Name name, const Array& mask, const Shape& shape, int axis);

}  // namespace vgpu::frontend
