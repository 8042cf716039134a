#pragma once

#include "codegen/gpu/ir/stmt.hpp"

namespace vgpu::codegen::glsl {

std::string type_name(gpu::Type type);
UniformType uniform_type(DType type);

/// Prints `main` with all that it needs.
Shader print(const gpu::Function& main, const ir::Kernel& kernel, const GlslTarget& target, int invocations);
/// Puts the declarations of its parameters before the user's code.
Shader print_custom(const ir::Custom& custom, const GlslTarget& target);

}  // namespace vgpu::codegen::glsl
