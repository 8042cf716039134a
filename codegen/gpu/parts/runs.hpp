#pragma once

#include "codegen/gpu/parts/lanes.hpp"

// For the schedules in which a group takes one run of consecutive points.

namespace vgpu::codegen::gpu {

/// Visits the row-major position of an invocation's first lane, turn by turn.
void for_each_position(Writer& w, const std::function<void(const Expr&)>& visit);
/// The results of the kernel's body at a point.
Exprs compute(Writer& w, const Point& point, const Leaves& known);
void store_results(Writer& w, const Point& point, const Exprs& results);

}  // namespace vgpu::codegen::gpu
