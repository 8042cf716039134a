#pragma once

// Common views, for arguments that have been checked.

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

Shape without_axes(const Shape& shape, AxisSet axes);
Shape only_axes(const Shape& shape, AxisSet axes);
/// `shape` with the extents along `axes` set to 1.
Shape with_unit_axes(Shape shape, AxisSet axes);
/// The order of axes that puts `axes` behind the others.
Shape with_axes_last(int rank, AxisSet axes);
Shape with_extent(Shape shape, int axis, std::int64_t extent);
Shape followed_by(Shape shape, const Shape& more);

Array broadcast(const Array& a, const Shape& shape);
/// Broadcasts `a`, whose axes become the axes `kept` of `shape`.
Array spread(const Array& a, const Shape& shape, AxisSet kept);
Array reshaped(const Array& a, const Shape& shape);
/// Axis k of the result is axis `order[k]` of `a`.
Array permuted(const Array& a, const Shape& order);

/// The identity, but for `start` and `step` along one axis.
ir::AxisMap along(int rank, int axis, std::int64_t start, std::int64_t step = 1);
/// `count` elements along an axis.
Array sliced(const Array& a, int axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);

/// Each element's row-major position over `axes` alone.
Array coordinates(const Shape& shape, AxisSet axes, ir::Place* place);

}  // namespace vgpu::frontend
