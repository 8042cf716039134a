#pragma once

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

/// Calls one of the fixed functions that gives `type`. Most make up for the 64-bit integers that GLSL lacks.
Expr library(Writer& w, const std::string& name, DType type, Exprs arguments);

}  // namespace vgpu::codegen::gpu
