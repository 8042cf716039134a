#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/files/contents.hpp"

namespace vgpu::files {

/// Reads every member of a zip archive as .npy. Throws if any is damaged.
std::vector<NamedEntry> read_npz(std::string_view bytes);

/// The bytes of an uncompressed archive.
std::string write_npz(const std::vector<std::pair<std::string, HostArray>>& members);

}  // namespace vgpu::files
