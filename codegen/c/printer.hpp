#pragma once

#include <string>

#include "codegen/c/block.hpp"

namespace vgpu::codegen {

/// The name of the `NativeBlock` that the source defines.
inline constexpr const char* c_entry_point = "vgpu_block";

/// The C source of a block function, with vectors of `vector_bytes`.
std::string print_c(const BlockSource& source, int vector_bytes);

}  // namespace vgpu::codegen
