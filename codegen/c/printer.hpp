#pragma once

#include <string>

#include "ir/kernel/kernel.hpp"

namespace vgpu::codegen {

/// The name of the `NativeBlock` (codegen/c/block.hpp) that the source defines.
inline constexpr const char* c_entry_point = "vgpu_block";

/// The C source of each of a kernel's `bodies_of`, one file after another, with vectors of `vector_bytes`.
std::string print_c(const ir::Kernel& kernel, int vector_bytes);

}  // namespace vgpu::codegen
