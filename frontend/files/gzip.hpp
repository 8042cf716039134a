#pragma once

#include <string>
#include <string_view>

namespace vgpu::files {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Throws if the data are damaged, or unpack to more than 2 GiB.
std::string gunzip(std::string_view bytes);

}  // namespace vgpu::files
