#pragma once

#include <string>
#include <vector>

#include "frontend/files/contents.hpp"
#include "vgpu/files.hpp"

namespace vgpu::files {

/// The columns of a table. One that is not all numbers is refused, and does not hold up the others.
std::vector<NamedEntry> read_csv(std::string bytes, const CsvOptions& options);

}  // namespace vgpu::files
