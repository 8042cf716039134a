#pragma once

#include "ir/ops.hpp"
#include "ir/types.hpp"

namespace vgpu::codegen::glsl {

/// The value that changes nothing when combined with another.
ir::Bits identity_of(ir::Op combine, DType type);

}  // namespace vgpu::codegen::glsl
