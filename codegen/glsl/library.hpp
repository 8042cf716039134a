#pragma once

#include "codegen/glsl/source.hpp"

namespace vgpu::codegen::glsl {

/// Defines one of the fixed helper functions, and those that it calls. Returns its name.
/// Most of them make up for the 64-bit integers that GLSL lacks.
std::string library(Source& source, const std::string& name);

}  // namespace vgpu::codegen::glsl
