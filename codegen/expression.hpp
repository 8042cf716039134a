#pragma once

#include <string>
#include <vector>

#include "ir/stencil.hpp"

namespace vgpu::codegen {

/// What generated code and explanations call a kernel's buffer: a, b, c for inputs, and result for outputs.
std::string buffer_name(const ir::Kernel& kernel, int buffer);

/// What they call a load, iota, scalar or box test of a body.
std::string leaf_name(const ir::Kernel& kernel, const ir::Statement& leaf);
std::string tap_name(const ir::Kernel& kernel, const ir::Stage& stage, int tap);

/// What a kernel computes, in NumPy's terms and a line for each output. Long expressions are cut short.
std::vector<std::string> expressions_of(const ir::Kernel& kernel);

}  // namespace vgpu::codegen
