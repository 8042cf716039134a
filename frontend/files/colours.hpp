#pragma once

#include <array>

#include "frontend/files/contents.hpp"
#include "vgpu/files.hpp"

namespace vgpu::files {

/// Throws unless an array of this shape is a picture that can take these options.
void check_picture(const Shape& shape, const ImageOptions& options);

/// The place of each value on the colour scale, from 0 to 1 or NaN, computed in a float type.
Array fractions_of_scale(const Array& a, const ImageOptions& options, DType type);
Colormap colormap_for(const Array& a, const ImageOptions& options);

/// 256 colours along a map other than grey, and then that of NaN. Each is the bytes R, G, B and A.
using Palette = std::array<std::array<std::byte, 4>, 257>;
Palette palette_of(Colormap map);

/// The pixels that `save_image` writes: uint8 of shape (height, width, 1 to 4).
HostArray paint(const Array& a, const ImageOptions& options);

}  // namespace vgpu::files
