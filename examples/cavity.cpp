// The flow in a square box whose lid slides along, at a Reynolds number of 100. Two coupled fields, the
// vorticity and the stream function, are stepped until they stop changing.

#include <algorithm>
#include <utility>

#include "support/program.hpp"

using vg::Array, vg::slice, vg::newaxis;

constexpr double viscosity = 1.0 / 100;  // The box's side and the lid's speed are 1.

// Row 0 is the bottom, and the last row is the lid.
constexpr slice in(1, -1), lo(0, -2), hi(2, {});

Array neighbours(const Array& a) { return a(in, lo) + a(in, hi) + a(lo, in) + a(hi, in); }
Array along_x(const Array& a, double h) { return (a(in, hi) - a(in, lo)) / (2 * h); }
Array along_y(const Array& a, double h) { return (a(hi, in) - a(lo, in)) / (2 * h); }

/// Only the steady state matters, so one Jacobi sweep per step does for the stream function.
std::tuple<Array, Array> flow_step(Array stream, Array vorticity, double h) {
    stream(in, in) = (neighbours(stream) + h * h * vorticity(in, in)) / 4;

    // Thom's condition: the walls make the vorticity that keeps the fluid from slipping along them.
    vorticity(0) = -2 / (h * h) * stream(1);
    vorticity(-1) = -2 / (h * h) * stream(-2) - 2 / h;
    vorticity(slice(), 0) = -2 / (h * h) * stream(slice(), 1);
    vorticity(slice(), -1) = -2 / (h * h) * stream(slice(), -2);

    const double dt = std::min(0.15 * h * h / viscosity, viscosity);
    const Array carried =
        along_y(stream, h) * along_x(vorticity, h) - along_x(stream, h) * along_y(vorticity, h);
    const Array spread = viscosity / (h * h) * (neighbours(vorticity) - 4 * vorticity(in, in));
    vorticity(in, in) += dt * (spread - carried);
    return {stream, vorticity};
}

/// Compares the speed across the upright centre line with table I of Ghia, Ghia and Shin (1982).
double difference_from_ghia(const Array& stream, double h) {
    const Array heights = vg::array({7, 8, 9, 13, 22, 36, 58, 64, 79, 94, 109, 122, 123, 124, 125}) / 128;
    const Array speeds =
        vg::array({-0.03717f, -0.04192f, -0.04775f, -0.06434f, -0.10150f, -0.15662f, -0.21090f, -0.20581f,
                   -0.13641f, 0.00332f, 0.23151f, 0.68717f, 0.73722f, 0.78871f, 0.84123f});
    const std::int64_t size = stream.shape()[0];
    const Array centre = (stream(slice(), size / 2) + stream(slice(), (size - 1) / 2)) / 2;
    Array speed = vg::gradient(centre, h, 0);
    speed(0) = 0;
    speed(-1) = 1;
    return vg::max(vg::abs(vg::interp(heights, vg::linspace(0, 1, size), speed) - speeds)).item<double>();
}

/// The speed in colour, crossed by dark streamlines, with the lid at the top.
Array draw(const Array& stream, double h) {
    // Multiplying by these weights on both sides enlarges a grid smoothly.
    const std::int64_t inner = stream.shape()[0] - 2;
    const Array weights =
        vg::relu(1 - vg::abs(vg::linspace(0, inner - 1, 512)(slice(), newaxis) - vg::arange(inner)));
    const auto enlarge = [&](const Array& a) {
        return vg::matmul(vg::matmul(weights, a), vg::transpose(weights));
    };
    const Array speed = enlarge(vg::hypot(along_x(stream, h), along_y(stream, h)));
    const Array on_line = 40 * vg::sqrt(vg::abs(enlarge(stream(in, in)))) % 1 < 0.15;
    return vg::flip(vg::sqrt(speed) * vg::where(on_line, 0.5, 1), 0);
}

void solve(example::Program& program, int size) {
    const double h = 1.0 / (size - 1);
    const auto step = [&](Array stream, Array vorticity) { return flow_step(stream, vorticity, h); };
    Array earlier = vg::zeros({size, size});
    const auto steady = [&](Array stream, Array /*vorticity*/) {
        const Array change = vg::max(vg::abs(stream - std::exchange(earlier, stream)));
        return change < 1e-4 * vg::max(vg::abs(stream));
    };
    const int check_every = size * size / 8;
    const auto [state, steps, converged] =
        vg::iterate_until(200L * check_every, check_every, step, steady, earlier, earlier);
    if (!converged) example::refuse("the flow is not steady after {} steps", steps);
    fmt::print("steady after {} steps\n", steps);

    const Array stream = std::get<0>(state);
    program.dump_glsl(stream);
    program.check_at_most("difference from Ghia's centre line", difference_from_ghia(stream, h),
                          0.005 + 15 * h * h);
    program.save_picture(draw(stream, h));
}

int main(int argc, char** argv) {
    int size = 129;
    example::Program program("cavity", "Finds the steady flow in a lid-driven cavity, at Re = 100.");
    program.option("--size", size, "Grid points along each side", 17);
    return program.run(argc, argv, [&] { solve(program, size); });
}
