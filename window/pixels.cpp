#include "window/pixels.hpp"

#include "frontend/array/checks.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/files/colours.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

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
}

/// The place of each value on the colour scale: an int32 from 0 to 255, or `nan_level`.
Array levels_of(const Array& a, const ImageOptions& options, int nan_level) {
    const Array fraction = files::fractions_of_scale(a, options, a.dtype() == float64 ? float64 : float32);
    return where(isnan(fraction), nan_level, round(255 * fraction).astype(int32));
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
