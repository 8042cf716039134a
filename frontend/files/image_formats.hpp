#pragma once

#include <string>
#include <string_view>

#include "frontend/files/contents.hpp"

namespace vgpu::files {

/// Throws unless an image of this size is within the limits.
void check_image_size(std::int64_t height, std::int64_t width);

/// Decodes PNG or JPEG to uint8 of shape (height, width) or (height, width, 2 to 4).
HostArray decode_image(std::string_view bytes);

/// Encodes uint8 of shape (height, width, 1 to 4).
std::string encode_png(const HostArray& pixels);

}  // namespace vgpu::files
