// Turns a photo grey, blurs it, and finds its edges with Sobel's filter.

#include <numbers>

#include "support/program.hpp"

using vg::Array, vg::slice, vg::newaxis;

struct Settings {
    std::string input;
    int size = 512;
    int blur = 2;
};

/// Takes (rows, columns) or (rows, columns, channels) from 0 to 255, and gives brightness from 0 to 1.
Array to_grey(const Array& photo) {
    if (photo.ndim() == 2) return photo / 255;
    if (photo.shape()[2] < 3) return photo(vg::ellipsis, 0) / 255;
    return vg::sum(photo(vg::ellipsis, slice(0, 3)) * vg::array({0.299f, 0.587f, 0.114f}), -1) / 255;
}

/// A Gaussian is the product of two 1-d ones, so two thin passes do the work of a square one.
Array blur(const Array& grey, int sigma) {
    const int radius = 3 * sigma;
    const Array weights = vg::softmax(-0.5 * vg::square(vg::arange(-radius, radius + 1) / sigma));
    const Array padded = vg::pad(grey, radius, vg::Pad::edge);
    const Array along_rows = vg::correlate2d(padded, weights(newaxis, slice()), vg::Convolve::valid);
    return vg::correlate2d(along_rows, weights(slice(), newaxis), vg::Convolve::valid);
}

/// How steeply the brightness changes, per pixel.
Array sobel(const Array& grey) {
    const Array kernel = vg::array({{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}) / 8;
    const Array padded = vg::pad(grey, 1, vg::Pad::edge);
    return vg::hypot(vg::correlate2d(padded, kernel, vg::Convolve::valid),
                     vg::correlate2d(padded, vg::transpose(kernel), vg::Convolve::valid));
}

constexpr double disc_radius = 0.17;

/// A red, a green and a blue disc on black. Their brightnesses add up to 1.
Array test_card(int size) {
    const Array line = vg::linspace(0, 1, size);
    const Array dx = line(slice(), newaxis) - vg::array({0.5f, 0.27f, 0.73f});
    const Array dy = line(slice(), newaxis, newaxis) - vg::array({0.29f, 0.7f, 0.7f});
    return 255 * (vg::hypot(dx, dy) < disc_radius);
}

void solve(example::Program& program, const Settings& settings) {
    const Array photo = settings.input.empty() ? test_card(settings.size) : vg::load_image(settings.input);
    const Array grey = to_grey(photo), blurred = blur(grey, settings.blur), edges = sobel(blurred);
    program.dump_glsl(edges);
    vg::eval(grey, blurred, edges);

    // However blurred an edge is, the slopes across it add up to its contrast.
    const auto total = vg::sum(edges).item<double>();
    fmt::print("length of the edges, times their contrast: {:.6g} pixels\n", total);
    if (settings.input.empty() && settings.blur <= settings.size / 50) {  // A wider blur merges the discs.
        const double rim = 2 * std::numbers::pi * disc_radius * (settings.size - 1);
        program.check_near("that, over the rim of a disc", total / rim, 1, 0.03);
    }
    const Array panels = vg::hstack({grey, blurred, edges / vg::maximum(vg::max(edges), 1e-6)});
    program.save_picture(panels, {.colormap = vg::Colormap::grey, .low = 0, .high = 1});
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("image", "Shows a photo in grey, blurred, and as Sobel's edges.");
    program.option("--input", settings.input, "Your PNG or JPEG file; by default a test card");
    program.option("--size", settings.size, "Pixels along each side of the test card", 128);
    program.option("--blur", settings.blur, "The blur's standard deviation, in pixels");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
