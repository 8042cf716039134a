#pragma once

#include "codegen/gpu/ir/writer.hpp"

// Addresses and box tests, as functions of a point.

namespace vgpu::codegen::gpu {

/// Where a point is. What nothing uses is pruned, so a schedule gives all that it can.
struct Point {
    Exprs coordinates;
    Expr position;  ///< Row-major in the domain, if it is known.
    Expr step = 0;  ///< Of the launch.
};

/// Coordinates as the arguments i0, i1 and so on.
std::vector<Argument> arguments_of(const Exprs& coordinates);
/// Adds the coordinates up to axis `last` to those of the earlier axes, given their row-major position.
Exprs locate(Writer& w, Exprs earlier, const Expr& position, int last);

Expr address_at(Writer& w, int access, const Point& point);
/// The element of an access, or its address if it is an iota. The point may have four lanes.
Expr value_at(Writer& w, int access, DType type, const Point& point);
/// Whether a point lies in a box, or the four from it on if `lanes` is 4.
Expr box_test(Writer& w, int box, const Point& point, int lanes);
/// The ends of a box along an axis.
Expr box_low(Writer& w, int box, int axis);
Expr box_high(Writer& w, int box, int axis);

}  // namespace vgpu::codegen::gpu
