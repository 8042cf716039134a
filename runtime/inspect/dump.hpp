#pragma once

#include <string_view>

#include "ir/base/hash.hpp"

namespace vgpu::runtime {

/// Saves a kernel's source in the folder that VGPU_DUMP names, if it is set. `extension` is "comp" or "c".
/// A folder that cannot be written gets one warning.
void dump_source(const ir::Hash& kernel, std::string_view extension, std::string_view source);

}  // namespace vgpu::runtime
