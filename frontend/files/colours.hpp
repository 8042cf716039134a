#pragma once

#include "frontend/files/contents.hpp"
#include "vgpu/files.hpp"

namespace vgpu::files {

/// The pixels that `save_image` writes: uint8 of shape (height, width, 1 to 4).
HostArray paint(const Array& a, const ImageOptions& options);

}  // namespace vgpu::files
