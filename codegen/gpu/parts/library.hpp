#pragma once

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

/// Calls one of the fixed functions that gives `type`. Most make up for the 64-bit integers that GLSL lacks.
Expr library(Writer& w, const std::string& name, DType type, Exprs arguments);
/// An unsigned number that compares as a key of 32 or 64 bits sorts.
Expr sort_rank(Writer& w, DType type, const Expr& key);

}  // namespace vgpu::codegen::gpu
