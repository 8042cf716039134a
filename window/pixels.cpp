#include "window/pixels.hpp"

#include <cmath>

#include "frontend/array/transfer.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/files/colours.hpp"
#include "frontend/ops/mixed.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::window {
namespace {

using namespace frontend;

void check(const Array& a, const ImageOptions& options) {
    check_closed("show", a);
    try {
        files::check_picture(a.shape(), options);
    } catch (const Error& error) {
        fail("show: {}", error.what());
    }
    if (!std::isfinite(options.low.value_or(0)) || !std::isfinite(options.high.value_or(0)))
        fail("show: the colour scale is not finite");
}

/// The place of each value on the colour scale: an int32 from 0 to 255, or `nan_level`.
Array levels_of(const Array& a, const ImageOptions& options, int nan_level) {
    if (loses_digits(a, float32) && files::is_field(a)) {
        // Large integers are measured from an end of the scale, before they are rounded.
        const std::optional<double> end = options.low ? options.low : options.high;
        if (!end) return levels_of(difference_as("show", float32, a, min(a)), options, nan_level);
        ImageOptions moved = options;
        if (moved.low) *moved.low -= *end;
        if (moved.high) *moved.high -= *end;
        return levels_of(difference_as("show", float32, a, *end), moved, nan_level);
    }
    const Array values = a.dtype() == float64 ? a : a.astype(float32);
    const auto number = [&](double value) {
        return primitive::constant(value, values.dtype(), {}, place_of(a));
    };
    const bool spans_values = files::is_field(a);
    const Array least = spans_values ? min(where(isfinite(values), values, INFINITY)) : number(0);
    const Array greatest = spans_values ? max(where(isfinite(values), values, -INFINITY))
                                        : number(files::full_brightness(a.dtype()));
    // An end that the user set is never overtaken by the other.
    const Array low = options.low ? number(*options.low) : minimum(least, options.high.value_or(INFINITY));
    const Array high = options.high ? number(*options.high) : maximum(greatest, low);
    const Array fraction = where(values == low, 0, (values / 2 - low / 2) / (high / 2 - low / 2));
    return where(isnan(fraction), nan_level, round(255 * clip(fraction, 0, 1)).astype(int32));
}

}  // namespace

Array pixels_of(const Array& a, const ImageOptions& options, int longest_side) {
    check(a, options);
    const slice kept({}, {}, ir::ceil_div(std::max(a.shape()[0], a.shape()[1]), longest_side));
    const Colormap map = files::colormap_for(a, options);
    if (map != Colormap::grey) {
        const files::Palette palette = files::palette_of(map);
        const Array colours = upload(device_of(a), palette.size(), uint32, std::as_bytes(std::span(palette)));
        return primitive::gather(colours, levels_of(a, options, palette.size() - 1)(kept, kept));
    }
    const Array levels = levels_of(a, options, 0)(kept, kept).astype(uint32);
    const auto channel = [&](int k) {
        return a.ndim() == 2 ? levels : levels(ellipsis, a.shape()[2] < 3 ? 0 : k);
    };
    return channel(0) | channel(1) << 8 | channel(2) << 16 | 0xff000000U;
}

}  // namespace vgpu::window
