#pragma once

#include "ir/base/types.hpp"
#include "ir/graph/ops.hpp"

namespace vgpu::codegen::glsl {

/// The value that changes nothing when combined with another.
ir::Bits identity_of(ir::Op combine, DType type);

}  // namespace vgpu::codegen::glsl
