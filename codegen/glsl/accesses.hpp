#pragma once

#include "codegen/glsl/source.hpp"

// Addresses and box tests, as functions of a point.

namespace vgpu::codegen::glsl {

/// Expressions for where a point is.
struct Point {
    std::string position;  ///< Row-major in the domain. Empty if only the coordinates are known.
    Names coordinates;
};

/// "i0", "i1" and so on.
Names coordinate_names(int rank);

/// Declares the coordinates of the axes from `first` up to `last`, given their row-major position.
void declare_coordinates(Source& source, std::string_view type, const std::string& position, int first,
                         int last);

/// Whether an access needs a point's coordinates, even if it has its position.
bool needs_coordinates(const ir::Access& access);

std::string address_at(Source& source, int access, const Point& point);
/// The element of an access, or its address if it is an iota.
std::string value_at(Source& source, int access, DType type, const Point& point);
std::string box_test(Source& source, int box, const Point& point);
/// The same for four points along the last axis, as a bvec4.
std::string box_tests(Source& source, int box, const Point& first);

/// The uniform with one end of a box along an axis.
std::string box_low(Source& source, int box, int axis);
std::string box_high(Source& source, int box, int axis);

}  // namespace vgpu::codegen::glsl
