#pragma once

#include "vgpu/array.hpp"
#include "vgpu/files.hpp"

namespace vgpu::window {

/// The picture that `save_image` would write, as uint32 words of RGBA that the array's device computes.
/// Rows and columns are skipped until neither side is longer than `longest_side`.
Array pixels_of(const Array& a, const ImageOptions& options, int longest_side);

}  // namespace vgpu::window
