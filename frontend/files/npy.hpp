#pragma once

#include <string>

#include "frontend/files/contents.hpp"
#include "frontend/files/disk.hpp"

namespace vgpu::files {

/// Reads one array in NumPy's format. As in NumPy, bytes may follow it. Throws if the source is damaged.
ArrayOrRefusal read_npy(Source& source);

/// What stands before an array's elements in a .npy file.
std::string npy_header(const HostArray& array);

}  // namespace vgpu::files
