// Flow past a cylinder by the lattice Boltzmann method. The nine populations are one array, whose short axis
// the compiler unrolls, and a probe in the wake records the flow in every step.

#include <array>
#include <cmath>
#include <vector>

#include "support/program.hpp"
#include "support/progress.hpp"

namespace {

using vg::Array, vg::slice, vg::newaxis;

constexpr std::array east{0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr std::array north{0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr double inflow = 0.1;  ///< In cells per step.
constexpr double reynolds = 80;
constexpr double blockage = 1.0 / 6;  ///< The cylinder's share of the channel.

Array per_population(const std::vector<float>& numbers) { return vg::reshape(vg::array(numbers), {9, 1, 1}); }

struct Lattice {
    Array equilibrium(const Array& density, const Array& ux, const Array& uy) const {
        const Array along = 3 * (cx * ux + cy * uy);
        return weights * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
    }

    Array cx = per_population({east.begin(), east.end()});
    Array cy = per_population({north.begin(), north.end()});
    Array weights = per_population({16, 4, 4, 4, 4, 1, 1, 1, 1}) / 36;
    Array opposite = vg::array(std::vector{0, 3, 4, 1, 2, 7, 8, 5, 6});
};

/// The mean number of steps between the upward crossings of zero in the second half of a signal.
double period_of(const std::vector<float>& signal) {
    std::vector<double> crossings;
    for (std::size_t k = signal.size() / 2; k + 1 < signal.size(); ++k) {
        if (signal[k] < 0 && signal[k + 1] >= 0) crossings.push_back(static_cast<double>(k));
    }
    return crossings.size() < 2
               ? NAN
               : (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1);
}

void solve(example::Program& program, int size, double duration) {
    const double diameter = blockage * size;
    const double relaxation = 1 / (3 * inflow * diameter / reynolds + 0.5);
    const Array x = vg::arange(3 * size) - 0.6 * size,
                y = vg::arange(size)(slice(), newaxis) - 0.5 * (size - 1);
    const Array solid = vg::hypot(x, y) < diameter / 2;

    // A sideways push behind the cylinder starts the shedding early.
    const Lattice lattice;
    const Array level = vg::ones({size, 3 * size});
    const Array push = 0.5 * inflow * vg::exp(-vg::square(vg::hypot(x - diameter, y) / diameter));
    const Array inlet = lattice.equilibrium(level, inflow * level, 0 * level)(slice(), slice(), 0);
    Array f = lattice.equilibrium(level, inflow * level, push);
    vg::eval(f, inlet, solid, lattice.weights);

    const auto step = [&](const Array& t, Array now, Array probe) {
        const Array density = vg::sum(now, 0);
        const Array ux = vg::sum(now * lattice.cx, 0) / density, uy = vg::sum(now * lattice.cy, 0) / density;
        probe(t) = uy(size / 2, size);
        const Array collided = now - relaxation * (now - lattice.equilibrium(density, ux, uy));
        const Array leaving = vg::where(solid, now(lattice.opposite), collided);
        for (int k = 0; k < 9; ++k) now(k) = vg::roll(leaving(k), {north[k], east[k]}, {0, 1});
        now(slice(), slice(), 0) = inlet;
        now(slice(), slice(), -1) = now(slice(), slice(), -2);
        return std::tuple{now, probe};
    };
    const auto vorticity = [&] {
        const Array ux = vg::sum(f * lattice.cx, 0), uy = vg::sum(f * lattice.cy, 0);
        const Array curl = vg::diff(uy, 1, 1)(slice(1, {})) - vg::diff(ux, 1, 0)(slice(), slice(1, {}));
        return vg::where(solid(slice(1, {}), slice(1, {})), NAN, curl * diameter / inflow);
    };
    const vg::ImageOptions colours{.colormap = vg::Colormap::coolwarm, .low = -3, .high = 3};

    std::vector<Array> probes;
    example::in_batches(static_cast<int>(std::lround(duration * diameter / inflow)), [&](int steps) {
        std::tie(f, probes.emplace_back()) = vg::iterate_indexed(steps, step, f, vg::zeros({steps}));
        program.dump_glsl(f);
        vg::eval(f, probes.back());
        program.show(vorticity(), colours);
    });

    // The flow passes the cylinder faster than it comes in. The reference is the fit of Williamson and Brown
    // (1998).
    const double passing = inflow / (1 - blockage);
    const double strouhal = diameter / passing / period_of(vg::concatenate(probes).to_vector<float>());
    program.check_near("Strouhal number", strouhal, 0.2665 - 1.018 / std::sqrt(reynolds), 0.015);
    program.save_picture(vorticity(), colours);
}

}  // namespace

int main(int argc, char** argv) {
    int size = 120;
    double duration = 50;
    example::Program program("vortex_street",
                             "Sheds vortices from a cylinder, by the lattice Boltzmann method.");
    program.option("--size", size, "Cells across the channel", 60);
    program.option("--duration", duration, "The diameters that the flow travels");
    return program.run(argc, argv, [&] { solve(program, size, duration); });
}
