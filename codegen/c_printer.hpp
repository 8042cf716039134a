#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace vgpu::codegen {

/// The C source of a kernel's body, with vectors of `vector_bytes`. The kernel must have a body.
std::string print_c(const ir::Kernel& kernel, int vector_bytes);

}  // namespace vgpu::codegen
