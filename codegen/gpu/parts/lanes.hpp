#pragma once

#include "codegen/gpu/parts/accesses.hpp"
#include "codegen/gpu/parts/routines.hpp"

// Loads and stores at an invocation's `ir::Lanes`. A point stands for the first, except that lanes which part
// ways each have their coordinates.

namespace vgpu::codegen::gpu {

/// The point at a position, given the coordinates of some outer axes and its position among the others.
Point point_at(Writer& w, const Expr& position, Exprs outer, const Expr& inner_position);

using LeafTest = std::function<bool(const ir::Statement&)>;

/// Adds the loads, iotas and box tests of a body that `known` lacks, or those of them that are `wanted`.
Leaves load_leaves(Writer& w, const ir::Body& body, const Point& point, Leaves known,
                   const LeafTest& wanted = {});
/// Loads ahead of a loop what is the same all along it. A driver cannot, as a store might change it.
Leaves load_fixed_leaves(Writer& w, const ir::Body& body, Exprs outer);
void store_at(Writer& w, const ir::Store& target, const Point& point, const Expr& value);

}  // namespace vgpu::codegen::gpu
