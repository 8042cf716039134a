// A train of waves meets a wall with two slits. The state is two fields, the present and the last, and the
// wall is a constant array of coefficients.

#include <cmath>
#include <numbers>

#include "support/program.hpp"
#include "support/progress.hpp"

using vg::Array, vg::slice, vg::newaxis;

/// The grid points that a wave crosses in a step. Above the root of 1/2 the scheme is unstable.
constexpr double speed = 0.5;

/// The leapfrog step. `open` is 0 in the wall, which then stays at rest as the edges do.
std::tuple<Array, Array> wave_step(const Array& u, Array last, const Array& open) {
    const auto in = slice(1, -1), lo = slice(0, -2), hi = slice(2, {});
    const Array laplacian = u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * u(in, in);
    last(in, in) = 2 * u(in, in) - last(in, in) + speed * speed * open(in, in) * laplacian;
    return {last, u};
}

/// In this form, the scheme conserves the energy but for rounding.
double energy(const Array& u, const Array& last) {
    const auto strain = [&](int axis) { return vg::sum(vg::diff(u, 1, axis) * vg::diff(last, 1, axis)); };
    return (vg::sum(vg::square(u - last)) / (speed * speed) + strain(0) + strain(1)).item<double>();
}

void solve(example::Program& program, int size, double duration) {
    // Lengths are in picture widths, and a wave crosses one in a time of 1.
    const Array x = vg::linspace(0, 1, size), y = x(slice(), newaxis) - 0.5;
    const double dt = speed / (size - 1);
    const Array wall = (vg::abs(x - 0.4) < 0.008) & (vg::abs(vg::abs(y) - 0.07) > 0.016);
    const Array open = vg::pad((~wall)(slice(1, -1), slice(1, -1)), 1).astype(vg::float32);
    const auto train_at = [&](double centre) {
        const Array envelope = vg::exp(-vg::pow((x - centre) / 0.1, 4) - vg::pow(y / 0.35, 8));
        return open * envelope * vg::sin(2 * std::numbers::pi / 0.045 * (x - centre));
    };
    Array u = train_at(0.17), last = train_at(0.17 - dt);
    vg::eval(u, last, open);

    const vg::ImageOptions colours{.colormap = vg::Colormap::coolwarm, .low = -0.4, .high = 0.4};
    const auto advance = [&](int steps) {
        std::tie(u, last) = vg::iterate(
            steps, [&](Array now, Array before) { return wave_step(now, before, open); }, u, last);
        program.dump_glsl(u);
        vg::eval(u, last);
        program.show(vg::where(wall, NAN, u), colours);
    };
    const auto centre = [&] { return (vg::sum(x * u * u) / vg::sum(u * u)).item<double>(); };
    const double first_energy = energy(u, last), first_centre = centre();

    // On a grid, waves of few points lag behind the true speed.
    const int to_wall = static_cast<int>(std::lround(0.07 / dt));
    advance(to_wall);
    program.check_near("speed before the wall", (centre() - first_centre) / (to_wall * dt), 1,
                       0.01 + 2500.0 / size / size);

    example::in_batches(static_cast<int>(std::lround(duration / dt)), advance);
    program.check_near("relative change of energy", energy(u, last) / first_energy - 1, 0, 1e-3);
    program.save_picture(vg::where(wall, NAN, u), colours);
}

int main(int argc, char** argv) {
    int size = 512;
    double duration = 0.48;
    example::Program program("wave", "Sends waves through a double slit.");
    program.option("--size", size, "Grid points along each side", 128);
    program.option("--duration", duration,
                   "From when the waves reach the wall; crossing the picture takes 1");
    return program.run(argc, argv, [&] { solve(program, size, duration); });
}
