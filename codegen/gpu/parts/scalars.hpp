#pragma once

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

/// A scalar argument: a uniform, or a global that `for_each_step` sets.
Expr scalar_argument(Writer& w, const ir::Statement& scalar);
/// The loop over a launch's steps, which gives the series their values.
void for_each_step(Writer& w, const std::function<void(const Expr& step)>& body);

}  // namespace vgpu::codegen::gpu
