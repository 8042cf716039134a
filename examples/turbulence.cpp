// Decaying turbulence in a periodic square, by the pseudo-spectral method: derivatives are products with wave
// numbers, and the nonlinear term is a product on the grid.

#include <cmath>
#include <complex>
#include <numbers>

#include "support/program.hpp"

using namespace std::complex_literals;
using std::numbers::pi;
using vg::Array, vg::newaxis, vg::slice;

/// The state is the spectrum of the vorticity, on a square with sides of 2 pi.
struct Flow {
    Flow(int size, double viscosity, double time_step) : n(size), dt(time_step) {
        const Array k2 = kx * kx + ky * ky;
        inverse_k2 = where(k2 == 0, 0, 1 / k2);
        // Without the upper third of the waves, no product of two folds back onto a third.
        resolved = (3 * abs(kx) < n) & (3 * abs(ky) < n);
        damping = exp(-0.5 * viscosity * dt * k2);
        vg::eval(inverse_k2, resolved, damping);
    }

    Array on_grid(const Array& spectrum) const { return vg::fft::irfft2(spectrum, {n, n}); }

    Array advection(const Array& w) const {
        const Array stream = w * inverse_k2;
        const Array u = on_grid(1i * ky * stream), v = on_grid(-1i * kx * stream);
        return where(resolved, -vg::fft::rfft2(u * on_grid(1i * kx * w) + v * on_grid(1i * ky * w)), 0);
    }

    /// Runge and Kutta's method of fourth order. `damping` takes the viscosity exactly through half a step.
    Array step(const Array& w) const {
        const Array k1 = advection(w);
        const Array k2 = advection(damping * (w + dt / 2 * k1));
        const Array k3 = advection(damping * w + dt / 2 * k2);
        const Array k4 = advection(damping * (damping * w + dt * k3));
        return damping * (damping * (w + dt / 6 * k1) + dt / 3 * (k2 + k3)) + dt / 6 * k4;
    }

    Array advance(const Array& w, int steps) const {
        return vg::iterate(
            steps, [&](const Array& now) { return step(now); }, w);
    }

    double energy(const Array& w) const {
        return mean(on_grid(w) * on_grid(w * inverse_k2)).item<double>() / 2;
    }
    double enstrophy(const Array& w) const { return mean(square(on_grid(w))).item<double>() / 2; }

    int n;
    double dt;
    Array kx = vg::fft::rfftfreq(n, 1.0 / n);
    Array ky = vg::fft::fftfreq(n, 1.0 / n)(slice(), newaxis);
    Array inverse_k2, resolved, damping;
};

/// The vortices of Taylor and Green keep their shape, and fade at a known rate.
void check_taylor_green(example::Program& program, int n) {
    constexpr double viscosity = 0.1, dt = 0.01;
    constexpr int steps = 20;
    const Flow flow(n, viscosity, dt);
    const Array x = vg::arange(n) * (2 * pi / n);
    const Array start = 2 * sin(2 * x) * sin(2 * x(slice(), newaxis));
    const Array end = flow.on_grid(flow.advance(vg::fft::rfft2(start), steps));
    program.check_at_most("error of the Taylor-Green decay",
                          max(abs(end - start * std::exp(-8 * viscosity * steps * dt))).item<double>(), 1e-4);
}

void simulate(example::Program& program, int n, double duration) {
    check_taylor_green(program, n);

    constexpr int frames = 50;
    const double viscosity = 16.0 / n / n;
    const int steps = static_cast<int>(std::ceil(duration / frames * n));
    const Flow flow(n, viscosity, duration / frames / steps);
    const Array k2 = flow.kx * flow.kx + flow.ky * flow.ky;
    Array w = vg::fft::rfft2(vg::random::Generator(1).normal({n, n})) * k2 *
              exp(-k2 / std::min(64, n * n / 100)) * flow.resolved;
    w *= std::sqrt(0.1 / flow.energy(w));
    vg::eval(w);
    program.dump_glsl(flow.on_grid(w * flow.inverse_k2));

    // Advection only moves energy about, and viscosity takes it in proportion to the enstrophy.
    std::vector<double> enstrophies{flow.enstrophy(w)};
    const double first_energy = flow.energy(w);
    const double limit = 2.5 * std::sqrt(enstrophies[0]);
    const vg::ImageOptions colours{.colormap = vg::Colormap::coolwarm, .low = -limit, .high = limit};
    for (int frame = 0; frame < frames; ++frame) {
        w = flow.advance(w, steps);
        enstrophies.push_back(flow.enstrophy(w));
        program.show(flow.on_grid(w), colours);
    }
    const auto dissipated =
        2 * viscosity * trapezoid(vg::array(enstrophies, vg::float32), duration / frames).item<double>();
    program.check_near("energy lost over energy dissipated", (first_energy - flow.energy(w)) / dissipated, 1,
                       0.02);
    program.save_picture(flow.on_grid(w), colours);
}

int main(int argc, char** argv) {
    int size = 256;
    double duration = 10;
    example::Program program("turbulence", "Simulates two-dimensional turbulence by the spectral method.");
    program.option("--size", size, "Points along each side", 16);
    program.option("--duration", duration, "The time to simulate");
    return program.run(argc, argv, [&] { simulate(program, size, duration); });
}
