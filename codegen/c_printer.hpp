#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace vgpu::codegen {

/// The name of the `NativeBlock` (codegen/block.hpp) that the source defines.
inline constexpr const char* c_entry_point = "vgpu_block";

/// The C source of a kernel's body, with vectors of `vector_bytes`. The kernel must have a body.
std::string print_c(const ir::Kernel& kernel, int vector_bytes);

}  // namespace vgpu::codegen
