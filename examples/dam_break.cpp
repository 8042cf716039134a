// A square reservoir bursts, by the shallow-water equations with limited slopes. A step's slopes and fluxes
// stay in the tiles of one kernel, which also finds the wave speed that limits the next step.

#include <array>
#include <cmath>
#include <vector>

#include "support/program.hpp"

namespace {

using vg::Array, vg::slice, vg::newaxis;
/// The depth, the momentum along the rows, and that across them. Gravity is 1.
using Water = std::array<Array, 3>;

Array later(const Array& a) { return a(slice(), slice(1, {})); }
Array earlier(const Array& a) { return a(slice(), slice(0, -1)); }

Water flux_of(const Water& q) { return {q[1], q[1] * q[1] / q[0] + 0.5 * q[0] * q[0], q[1] * q[2] / q[0]}; }
Array wave_speed(const Water& q) { return vg::abs(q[1]) / q[0] + vg::sqrt(q[0]); }

/// What flows out of each cell along the rows, by Rusanov's flux between the two sides of each face.
Water outflow(const Water& cells) {
    Water left, right;
    for (int k = 0; k < 3; ++k) {
        const Array padded = vg::pad(cells[k], {{0, 0}, {2, 2}}, vg::Pad::edge);
        const Array jump = later(padded) - earlier(padded);
        const Array a = earlier(jump), b = later(jump);
        const Array slope = vg::where(a * b > 0, vg::where(vg::abs(a) < vg::abs(b), a, b), 0);
        left[k] = earlier(later(earlier(padded)) + 0.5 * slope);
        right[k] = later(later(earlier(padded)) - 0.5 * slope);
    }
    const Array speed = vg::maximum(wave_speed(left), wave_speed(right));
    const Water from_left = flux_of(left), from_right = flux_of(right);
    Water net;
    for (int k = 0; k < 3; ++k) {
        const Array face = 0.5 * (from_left[k] + from_right[k] - speed * (right[k] - left[k]));
        net[k] = later(face) - earlier(face);
    }
    return net;
}

void solve(example::Program& program, int size, double duration) {
    const Array x = vg::linspace(-1, 1, size), y = x(slice(), newaxis);
    const double spacing = 2.0 / (size - 1);
    Array h = vg::where(vg::maximum(vg::abs(x), vg::abs(y)) < 0.4, 2.0, 1.0);
    Array hu = vg::zeros_like(h), hv = hu, time = vg::zeros({});
    const auto volume = [&] { return vg::mean(h).item<double>(); };
    const double first_volume = volume();

    const auto step = [&](const Array& depth, const Array& eastward, const Array& southward, const Array& t) {
        const Array rate =
            0.2 / vg::max(vg::maximum(vg::abs(eastward), vg::abs(southward)) / depth + vg::sqrt(depth));
        const Water across = outflow({depth, eastward, southward});
        const Water down = outflow({vg::transpose(depth), vg::transpose(southward), vg::transpose(eastward)});
        return std::tuple{depth - rate * (across[0] + vg::transpose(down[0])),
                          eastward - rate * (across[1] + vg::transpose(down[2])),
                          southward - rate * (across[2] + vg::transpose(down[1])), t + rate * spacing};
    };
    const vg::ImageOptions colours{.low = 0.7, .high = 2};
    const auto advance_to = [&](double end) {
        // No wave is faster than 3.
        const auto most_steps = static_cast<int>(3 * end / (0.2 * spacing));
        const auto has_arrived = [&](const Array& depth, const Array& /*hu*/, const Array& /*hv*/,
                                     const Array& t) {
            program.dump_glsl(depth);
            program.show(depth, colours);
            return t >= end;
        };
        std::tie(h, hu, hv, time) =
            vg::iterate_until(most_steps, size / 20, step, has_arrived, h, hu, hv, time).state;
    };

    // Until the corners are felt, the middle of a side is Stoker's dam break from a depth of 2 to 1.
    advance_to(0.15);
    program.check_near("depth at the dam", h(size / 2, static_cast<int>(0.7 * size)).item<double>(), 1.4538,
                       0.005);
    program.check_near("relative change of volume", volume() / first_volume - 1, 0, 1e-5);
    advance_to(duration);
    program.save_picture(h, colours);
}

}  // namespace

int main(int argc, char** argv) {
    int size = 400;
    double duration = 0.36;
    example::Program program("dam_break", "Lets a square reservoir burst into shallow water.");
    program.option("--size", size, "Cells along each side", 100);
    program.option("--duration", duration, "A small wave crosses the picture in a time of 2");
    return program.run(argc, argv, [&] { solve(program, size, duration); });
}
