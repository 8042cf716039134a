#pragma once

#include "codegen/gpu/ir/stmt.hpp"

namespace vgpu::codegen::glsl {

std::string type_name(gpu::Type type);
UniformType uniform_type(DType type);

/// Prints `main` with all that it needs.
/// Where groups are counted, the kernel's own `main` has this name, and `counting_main` follows it.
inline constexpr std::string_view counted_main = "vgpu_work";
inline constexpr std::string_view counting_main = R"(
// This driver may lose work and not report it, so the host checks how many groups have run.
layout(binding = 0) uniform atomic_uint vgpu_groups_run;

void main() {
    vgpu_work();
    if (gl_LocalInvocationIndex == 0u) atomicCounterIncrement(vgpu_groups_run);
}
)";

Shader print(const gpu::Function& main, const ir::Kernel& kernel, const GlslTarget& target, int invocations);
/// Puts the declarations of its parameters before the user's code.
Shader print_custom(const ir::Custom& custom, const GlslTarget& target);

}  // namespace vgpu::codegen::glsl
