#pragma once

#include "codegen/glsl/source.hpp"

// Each of these writes `main` for one or more kinds of kernel.

namespace vgpu::codegen::glsl {

/// For map, repeat and scatter.
void print_map(Source& source);
/// For reduce and rows.
void print_reduction(Source& source);
void print_scan(Source& source);
void print_matmul(Source& source);
/// For sort and merge.
void print_sort(Source& source);
void print_stencil(Source& source);

/// Puts the declarations of its parameters before the user's code.
Shader print_custom(const ir::Custom& custom, const GlslTarget& target);

}  // namespace vgpu::codegen::glsl
