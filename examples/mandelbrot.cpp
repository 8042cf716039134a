// The Mandelbrot set. No pixel needs another, so vg::iterate runs the whole loop in registers.

#include <cmath>

#include "support/program.hpp"

using vg::Array;

void solve(example::Program& program, int size, int steps) {
    constexpr double width = 2.6;
    const Array line = width * ((vg::arange(size) + 0.5) / size - 0.5);
    Array real, imaginary;
    std::tie(real, imaginary) = vg::meshgrid(line - 0.75, line);

    // A point that has escaped stays where it is, and stops counting.
    const auto step = [&](Array x, Array y, Array count) {
        const Array bound = x * x + y * y < 256;
        return std::tuple{vg::where(bound, x * x - y * y + real, x),
                          vg::where(bound, 2 * x * y + imaginary, y), count + bound};
    };
    const auto [x, y, count] = vg::iterate(steps, step, real, imaginary, vg::zeros_like(real));
    program.dump_glsl(count);
    vg::eval(x, y, count);

    // A finite count of steps takes in a fringe of points that would escape later.
    const Array inside = count == steps;
    const double area = width * width * vg::mean(inside).item<double>();
    program.check_near("area of the set", area, 1.5066, 8.0 / steps + 2.0 / size);

    // How far a point overshot turns its count into a smooth number.
    const Array smooth = count + 4 - vg::log2(vg::log2(x * x + y * y));
    program.save_picture(vg::where(inside, 0, vg::log(smooth)),
                         {.colormap = vg::Colormap::inferno, .low = 1, .high = 0.8 * std::log(steps)});
}

int main(int argc, char** argv) {
    int size = 1024;
    int steps = 500;
    example::Program program("mandelbrot", "Draws the Mandelbrot set, and measures its area.");
    program.option("--size", size, "Pixels along each side", 16);
    program.option("--steps", steps, "Iterations of each pixel", 20);
    return program.run(argc, argv, [&] { solve(program, size, steps); });
}
