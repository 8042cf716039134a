#include "frontend/files/colours.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "frontend/devices/device_list.hpp"
#include "frontend/files/image_formats.hpp"
#include "frontend/ops/mixed.hpp"
#include "ir/base/errors.hpp"
#include "ir/base/types.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::files {
namespace {

/// Evenly spaced colours as 0xRRGGBB.
using Stops = std::array<std::uint32_t, 33>;

// Sampled from Matplotlib's maps: the first two are by Nathaniel Smith, Stefan van der Walt and Eric Firing
// (CC0), and the third is Kenneth Moreland's.
constexpr Stops viridis{0x440154, 0x470d60, 0x48186a, 0x482374, 0x472d7b, 0x453681, 0x424086,
                        0x3f4989, 0x3b528b, 0x375a8d, 0x33638d, 0x2f6a8e, 0x2c728e, 0x297a8e,
                        0x26818e, 0x23898e, 0x21908c, 0x1f988b, 0x1f9f88, 0x21a685, 0x28ae80,
                        0x31b57b, 0x3ebc74, 0x4cc26c, 0x5dc963, 0x6ece58, 0x82d34c, 0x96d83f,
                        0xabdc32, 0xc0df24, 0xd5e21a, 0xeae51a, 0xfde725};
constexpr Stops inferno{0x000004, 0x040312, 0x0b0724, 0x150b37, 0x210c4a, 0x2e0a5a, 0x3c0965,
                        0x4a0c6b, 0x57106d, 0x63146e, 0x70196e, 0x7d1e6d, 0x89226a, 0x962766,
                        0xa32b61, 0xaf315c, 0xbb3755, 0xc63e4d, 0xd14644, 0xdb4f3b, 0xe35932,
                        0xeb6528, 0xf1711e, 0xf67f14, 0xf98d0a, 0xfb9c06, 0xfcab0f, 0xfbba1f,
                        0xf9ca32, 0xf5d949, 0xf2e865, 0xf3f586, 0xfcffa4};
constexpr Stops coolwarm{0x3b4cc0, 0x445acc, 0x4d68d7, 0x5775e1, 0x6282ea, 0x6c8ef1, 0x779af7,
                         0x82a5fb, 0x8db0fe, 0x98b9ff, 0xa3c2ff, 0xaec9fd, 0xb8d0f9, 0xc2d5f4,
                         0xccd9ee, 0xd5dbe6, 0xdddddd, 0xe5d8d1, 0xecd3c5, 0xf1ccb9, 0xf5c4ad,
                         0xf7bba0, 0xf7b194, 0xf7a687, 0xf49a7b, 0xf18d6f, 0xec7f63, 0xe57058,
                         0xde604d, 0xd55042, 0xcb3e38, 0xc0282f, 0xb40426};

/// No map has this colour, so a NaN stands out.
constexpr std::array nan_colour{std::byte{128}, std::byte{128}, std::byte{128}};

std::byte rounded(double level) { return static_cast<std::byte>(static_cast<int>(std::lround(level))); }

std::array<std::byte, 3> colour_at(const Stops& stops, double fraction) {
    if (std::isnan(fraction)) return nan_colour;
    const double position = fraction * static_cast<double>(stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const auto channel = [&](int shift) {
        return rounded(std::lerp(stops[below] >> shift & 255, stops[below + 1] >> shift & 255,
                                 position - static_cast<double>(below)));
    };
    return {channel(16), channel(8), channel(0)};
}

/// A field's colour scale spans its finite values. That of any other picture runs from 0 to full brightness.
bool is_field(const Array& a) { return a.ndim() == 2 && a.dtype() != uint8 && a.dtype() != bool_; }

const Stops& stops_of(Colormap map) {
    return map == Colormap::viridis ? viridis : map == Colormap::inferno ? inferno : coolwarm;
}

}  // namespace

void check_picture(const Shape& shape, const ImageOptions& options) {
    const bool has_channels = shape.size() == 3 && shape[2] <= 4;
    if ((shape.size() != 2 && !has_channels) || ir::element_count(shape) == 0) {
        fail("an image has the shape (height, width) or (height, width, 1 to 4), not {}", to_string(shape));
    }
    if (!std::isfinite(options.low.value_or(0)) || !std::isfinite(options.high.value_or(0)))
        fail("the colour scale is not finite");
    if (has_channels && options.colormap) fail("a colour map takes a 2-d array, not {}", to_string(shape));
}

Array fractions_of_scale(const Array& a, const ImageOptions& options, DType type) {
    frontend::check_real("show", a);
    if (is_field(a) && frontend::loses_digits(a, type)) {
        // Large integers are measured from an end of the scale, before they are rounded.
        const std::optional<double> end = options.low ? options.low : options.high;
        if (!end) return fractions_of_scale(frontend::difference_as("show", type, a, min(a)), options, type);
        ImageOptions moved = options;
        if (moved.low) *moved.low -= *end;
        if (moved.high) *moved.high -= *end;
        return fractions_of_scale(frontend::difference_as("show", type, a, *end), moved, type);
    }
    const Array values = a.astype(type);
    const auto number = [&](double value) {
        return primitive::constant(value, type, {}, frontend::place_of(a));
    };
    const auto finite_or = [](const Array& x, double other) { return where(isfinite(x), x, other); };
    const Array least = is_field(a) ? finite_or(min(finite_or(values, HUGE_VAL)), 0) : number(0);
    const Array greatest = is_field(a) ? finite_or(max(finite_or(values, -HUGE_VAL)), 1)
                                       : number(ir::is_integer(a.dtype()) ? 255 : 1);
    // An end that the user set is never overtaken by the other.
    const Array low = options.low ? number(*options.low) : minimum(least, options.high.value_or(HUGE_VAL));
    const Array high = options.high ? number(*options.high) : maximum(greatest, low);
    // The halves cannot overflow.
    return where(values == low, 0, clip((values / 2 - low / 2) / (high / 2 - low / 2), 0, 1));
}

Colormap colormap_for(const Array& a, const ImageOptions& options) {
    return options.colormap.value_or(is_field(a) ? Colormap::viridis : Colormap::grey);
}

Palette palette_of(Colormap map) {
    Palette palette;
    for (int level = 0; level < std::ssize(palette); ++level) {
        const auto [red, green, blue] = level < 256 ? colour_at(stops_of(map), level / 255.0) : nan_colour;
        palette[level] = {red, green, blue, std::byte{255}};
    }
    return palette;
}

HostArray paint(const Array& a, const ImageOptions& options) {
    const Shape shape = a.shape();
    check_picture(shape, options);
    check_image_size(shape[0], shape[1]);
    const Array source = frontend::device_of(a).limits().has_float64 ? a : a.to("cpu");
    const auto fractions = fractions_of_scale(source, options, float64).to_vector<double>();
    const Colormap map = colormap_for(a, options);

    if (map == Colormap::grey) {
        HostArray pixels({shape[0], shape[1], a.ndim() == 3 ? shape[2] : 1}, uint8);
        std::ranges::transform(fractions, pixels.bytes().begin(), [](double fraction) {
            return rounded(std::isnan(fraction) ? 0 : 255 * fraction);
        });
        return pixels;
    }
    const Stops& stops = stops_of(map);
    HostArray pixels({shape[0], shape[1], 3}, uint8);
    auto next = pixels.bytes().begin();
    for (const double fraction : fractions) next = std::ranges::copy(colour_at(stops, fraction), next).out;
    return pixels;
}

}  // namespace vgpu::files
