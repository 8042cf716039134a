#pragma once

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

/// A scalar argument: a uniform, or a global that `select_step` sets.
Expr scalar_argument(Writer& w, const ir::Statement& scalar);
/// Gives the series the values that they have in one of a launch's steps.
void select_step(Writer& w, const Expr& step);
/// The loop over a launch's steps, which selects each.
void for_each_step(Writer& w, const std::function<void(const Expr& step)>& body);

}  // namespace vgpu::codegen::gpu
