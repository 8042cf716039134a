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

/// What subscripts select if their one mask is taken for whole slices.
struct vgpu::detail::MaskedRegion {
    Array part_of(const Array& a) const;
    /// The mask, broadcast to the region.
    Array spread_mask() const;

    std::vector<Subscript> subscripts;
    Array mask;
    Shape shape;
    ir::AxisMap map;
    int later_axes = 0;  ///< After the mask's.
};

namespace vgpu::frontend {

bool has_arrays(std::span<const Subscript> subscripts);

/// The row-major position of the element that subscripts select, if they are one integer for each axis.
std::optional<std::int64_t> element_position(const Array& a, std::span<const Subscript> subscripts);
ir::AxisMap map_to_element(const Shape& shape, std::int64_t position);
Array select_element(const Array& a, std::int64_t position);

/// What subscripts select if each array in them is taken for a 0.
struct Region {
    Shape shape;
    ir::AxisMap map;
};
Region select_region(const Shape& shape, std::span<const Subscript> subscripts);

/// The view that subscripts without arrays select.
Array select_view(const Array& a, std::span<const Subscript> subscripts);

/// None unless the subscripts pick planes, and those are large.
std::optional<detail::PickedPlanes> pick_planes(const Array& a, std::span<const Subscript> subscripts);

/// Null unless the only array among the subscripts is a mask, whose axis the selection has in the mask's
/// place.
std::shared_ptr<const detail::MaskedRegion> masked_region(const Array& a,
                                                          std::span<const Subscript> subscripts);

struct Positions {
    Array positions;  ///< Row-major in the indexed array, with the shape of the selection.
    bool distinct = false;
};

Positions select_positions(Name name, const Array& a, std::span<const Subscript> subscripts);

}  // namespace vgpu::frontend
