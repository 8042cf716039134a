#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vgpu/array.hpp"

namespace vgpu {

namespace detail {

/// A file's name from a string of any kind or a std::filesystem::path, without that type's heavy header.
struct Path {
    template <std::convertible_to<std::string_view> Text>
    Path(const Text& text) : name(std::string_view(text)) {}
    template <class T>
        requires requires(const T& path) { std::string(path.native()); }
    Path(const T& path) : name(path.native()) {}

    std::string name;
};

}  // namespace detail

/// Reads a NumPy .npy file onto the default device, with the file's own shape and type.
Array load(const detail::Path& path);

/// Writes a .npy file at exactly `path`. If that fails, a file that was there stays as it was.
void save(const detail::Path& path, const Array& a);

/// Reads a PNG or JPEG file as uint8: (height, width) if it is grey, else (height, width, channels).
Array load_image(const detail::Path& path);

/// How numbers become colours. `coolwarm` diverges from a pale middle to blue below and red above.
enum class Colormap : std::uint8_t { grey, viridis, inferno, coolwarm };

struct ImageOptions {
    /// For 2-d arrays. The default is grey for bool and uint8, and viridis for other types.
    std::optional<Colormap> colormap = {};
    /// The values at the two ends of the colour scale. Values beyond them take the colour of the end.
    std::optional<double> low = {};
    std::optional<double> high = {};
};

/// Writes a PNG file, with row 0 at the top, from (height, width) values or (height, width, 1 to 4) channels.
/// By default uint8 spans 0 to 255, bool is black and white, other 2-d arrays span their finite values, and
/// float channels span 0 to 1. For example: `save_image("u.png", u, {.colormap = Colormap::inferno})`.
void save_image(const detail::Path& path, const Array& a, const ImageOptions& options = {});

}  // namespace vgpu
