// Heat spreads through a plate whose edges keep their temperature. The step is written as in NumPy, with
// slices, and vg::iterate lets the compiler take many steps in one pass over memory.

#include <cmath>
#include <numbers>

#include "support/program.hpp"
#include "support/progress.hpp"

using vg::Array, vg::slice;

struct Settings {
    int size = 512;
    int steps = 5000;
    double diffusivity = 1.1e-4;  // Copper's.
    double spacing = 1e-3;
    double dt = 0;
    std::string input, save;
};

constexpr double hot = 100;

/// One explicit step, where `rate` is diffusivity * dt / spacing².
Array heat_step(Array u, double rate) {
    const auto in = slice(1, -1), lo = slice(0, -2), hi = slice(2, {});
    const Array centre = u(in, in);
    u(in, in) = centre + rate * (u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * centre);
    return u;
}

Array hot_patch(int size) {
    const auto middle = slice(size / 4, size - size / 4);
    Array u = vg::zeros({size, size});
    u(middle, middle) = hot;
    return u;
}

/// Fourier's solution for the hot patch: a sum of sines, each of which fades at its own pace.
Array exact_solution(int size, double rate_times_steps) {
    const int first_hot = size / 4;
    const double length = size - 1, left = first_hot - 0.5, right = length - left;
    const Array k = vg::arange(1, size) * (std::numbers::pi / length);
    const Array amplitude = 2 / (k * length) * (vg::cos(k * left) - vg::cos(k * right));
    const Array sines = vg::sin(vg::outer(vg::arange(size), k));
    const Array profile = vg::sum(amplitude * vg::exp(-k * k * rate_times_steps) * sines, 1);
    return hot * vg::outer(profile, profile);
}

Array load_plate(const std::string& path) {
    Array u = example::load_field(path);
    if (u.ndim() != 2 || u.shape()[0] < 3 || u.shape()[1] < 3) {
        example::refuse("{} has the shape {}, but a plate is a grid of at least 3 x 3", path,
                        to_string(u.shape()));
    }
    if (!vg::all(vg::isfinite(u))) example::refuse("{} holds NaN or an infinity", path);
    return u;
}

void solve(example::Program& program, const Settings& settings) {
    const double longest_dt = 0.25 * settings.spacing * settings.spacing / settings.diffusivity;
    const double dt = settings.dt > 0 ? settings.dt : 0.8 * longest_dt;
    if (dt > longest_dt * (1 + 1e-6)) {
        example::refuse("a time step of {} s is unstable: it must be at most {:.7g} s", dt, longest_dt);
    }
    const double rate = 0.25 * dt / longest_dt;

    const Array start = settings.input.empty() ? hot_patch(settings.size) : load_plate(settings.input);
    Array u = start;
    vg::eval(u);
    example::in_batches(settings.steps, [&](int steps) {
        u = vg::iterate(
            steps, [&](Array now) { return heat_step(now, rate); }, u);
        program.dump_glsl(u);
        vg::eval(u);
        program.show(u, {.colormap = vg::Colormap::inferno});
    });
    fmt::print("after {:.4g} s: peak {:.6g}, mean {:.6g}\n", dt * settings.steps, vg::max(u).item<double>(),
               vg::mean(u).item<double>());

    if (settings.input.empty()) {
        const int margin = settings.size / 4;
        const double hot_share = std::pow(1 - 2.0 * margin / settings.size, 2);
        program.check_near("mean at first", vg::mean(start).item<double>(), hot * hot_share, 1e-3);
        // The grid cannot resolve the patch's sharp rim until that has had time to soften.
        const double time = rate * settings.steps, tolerance = hot * (0.1 / time + 2e-4);
        const Array error = vg::max(vg::abs(u - exact_solution(settings.size, time)));
        program.check_at_most("difference from Fourier's solution", error.item<double>(), tolerance);
    } else {
        const Array excess = vg::max(vg::abs(u - vg::clip(u, vg::min(start), vg::max(start))));
        program.check_at_most("overshoot of the first temperatures", excess.item<double>(),
                              1e-5 * vg::max(vg::abs(start)).item<double>());
    }
    if (!settings.save.empty()) vg::save(settings.save, u);
    program.save_picture(u, {.colormap = vg::Colormap::inferno});
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("heat", "Diffuses heat from a hot patch, or from your own temperatures.");
    program.option("--size", settings.size, "Grid points along each side of the plate with a hot patch", 8);
    program.option("--steps", settings.steps, "Time steps");
    program.option("--diffusivity", settings.diffusivity, "In m^2/s");
    program.option("--spacing", settings.spacing, "Between grid points, in m");
    program.option("--dt", settings.dt, "The time step in s; by default 0.8 of the longest stable one");
    program.option("--input", settings.input, "Your own first temperatures (.npy)");
    program.option("--save", settings.save, "A .npy file for the last temperatures");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
