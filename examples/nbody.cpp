// A spinning disc of stars, each pulled by all the others, breaks up into arms and clumps. The table of all
// pairs is written down by broadcasting, and fuses into the sums that read it.

#include <cmath>
#include <numbers>

#include "support/canvas.hpp"
#include "support/program.hpp"
#include "support/progress.hpp"

using vg::Array, vg::slice, vg::newaxis;

struct Settings {
    int count = 2048;
    int steps = 500;
    double dt = 0.01;
    double softening = 0.05;
};

/// The gravitational constant and the total mass are 1.
struct Stars {
    Array x, y, vx, vy;
};

/// Element (i, j) is a[j] - a[i].
Array differences(const Array& a) { return a - a(slice(), newaxis); }

Array inverse_distances(const Stars& s, double softening) {
    return 1 / vg::sqrt(vg::square(differences(s.x)) + vg::square(differences(s.y)) + softening * softening);
}

/// Drift, kick, drift: the leapfrog keeps the energy's error from growing.
void leapfrog_step(Stars& s, double dt, double softening) {
    s.x += dt / 2 * s.vx;
    s.y += dt / 2 * s.vy;
    vg::eval(s.x, s.y);
    const Array inverse = inverse_distances(s, softening), pull = inverse * inverse * inverse;
    s.vx += dt * vg::mean(pull * differences(s.x), 1);
    s.vy += dt * vg::mean(pull * differences(s.y), 1);
    s.x += dt / 2 * s.vx;
    s.y += dt / 2 * s.vy;
}

double energy(const Stars& s, double softening) {
    const auto kinetic = vg::mean(s.vx * s.vx + s.vy * s.vy).item<double>() / 2;
    const double on_itself = 1 / (softening * static_cast<double>(s.x.size()));
    return kinetic - (vg::mean(inverse_distances(s, softening)).item<double>() - on_itself) / 2;
}

double angular_momentum(const Stars& s) { return vg::mean(s.x * s.vy - s.y * s.vx).item<double>(); }

Stars spinning_disc(int count) {
    vg::random::Generator rng(7);
    const Array radius = rng.uniform({count}), angle = rng.uniform(0, 2 * std::numbers::pi, {count});
    const Array x = radius * vg::cos(angle), y = radius * vg::sin(angle);
    const Array spin = 1.05 / (radius + 0.1);
    return {x, y, -spin * y + 0.1 * rng.normal({count}), spin * x + 0.1 * rng.normal({count})};
}

void solve(example::Program& program, const Settings& settings) {
    Stars stars = spinning_disc(settings.count);
    vg::eval(stars.x, stars.y, stars.vx, stars.vy);
    const Stars start = stars;

    Array canvas = vg::zeros({512, 512, 3});
    example::ProgressBar bar(settings.steps);
    for (int left = settings.steps - 1; left >= 0; --left) {
        leapfrog_step(stars, settings.dt, settings.softening);
        program.dump_glsl(stars.vx);
        vg::eval(stars.x, stars.y, stars.vx, stars.vy);
        if (left < 16) {  // The last steps leave trails.
            const Array light = vg::array({0.55f, 0.7f, 1.f}) * std::pow(0.88, left);
            canvas = example::add_points(canvas, 0.5 + stars.x / 3, 0.5 + stars.y / 3, light);
            vg::eval(canvas);
        }
        bar.advance();
    }
    bar.erase();

    // The mean of 1.05 r² / (r + 0.1), within the scatter of the draws.
    program.check_near("angular momentum at first", angular_momentum(start), 0.445,
                       1.5 / std::sqrt(settings.count));
    const double drift = energy(stars, settings.softening) / energy(start, settings.softening) - 1;
    program.check_near("relative change of energy", drift, 0, 5e-3);
    program.check_near("relative change of angular momentum",
                       angular_momentum(stars) / angular_momentum(start) - 1, 0, 1e-4);
    program.save_picture(1 - vg::exp(-canvas));
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("nbody", "Follows a disc of stars under the gravity of all pairs.");
    program.option("--count", settings.count, "Stars", 16);
    program.option("--steps", settings.steps, "Time steps");
    program.option("--dt", settings.dt, "The time step; an orbit at the rim takes about 6");
    program.option("--softening", settings.softening, "The distance below which gravity stops growing");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
