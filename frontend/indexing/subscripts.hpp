#pragma once

// NumPy's rules for which elements a list of subscripts selects.

#include <span>

#include "frontend/array/checks.hpp"

/// What a short list of known indices selects along a short axis, as in `f(opposite)`. As views, those planes
/// fuse with stencils, which a gather could not.
struct vgpu::detail::PickedPlanes {
    Shape shape;  ///< Of one plane.
    std::vector<ir::AxisMap> maps;
    int axis = 0;  ///< Along which the selection has the planes.
};

namespace vgpu::frontend {

bool has_arrays(std::span<const Subscript> subscripts);

/// The view that subscripts without arrays select.
Array select_view(const Array& a, std::span<const Subscript> subscripts);

/// None unless the subscripts pick planes, and those are large.
std::optional<detail::PickedPlanes> pick_planes(const Array& a, std::span<const Subscript> subscripts);

struct Positions {
    Array positions;  ///< Row-major in the indexed array, with the shape of the selection.
    bool distinct = false;
};

Positions select_positions(Name name, const Array& a, std::span<const Subscript> subscripts);

/// The mask has the shape of the axes of `shape` that start at `axis`.
void check_mask(Name name, const Array& mask, const Shape& shape, int axis);

}  // namespace vgpu::frontend
