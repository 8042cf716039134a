// Sparks fly from a few bursts, slowed by the air and pulled by gravity, and leave fading trails. A seed
// gives the same show on every device.

#include <cmath>

#include "support/canvas.hpp"
#include "support/program.hpp"
#include "support/progress.hpp"

using vg::Array, vg::slice, vg::newaxis;

struct Settings {
    int bursts = 7;
    int sparks = 400;
    int steps = 300;
    int size = 512;
    int seed = 3;
};

// Lengths are in picture widths, and times in seconds.
constexpr double duration = 1.5;
constexpr double drag = 1.8;
constexpr double gravity = 0.12;

void solve(example::Program& program, const Settings& settings) {
    vg::random::Generator rng(settings.seed);
    const auto for_each_spark = [&](const Array& per_burst) {
        return vg::repeat(per_burst, settings.sparks, 0);
    };
    const Array start = for_each_spark(rng.uniform(vg::array({0.15f, 0.3f}), 0.85, {settings.bursts, 2}));
    const Array speed = for_each_spark(rng.uniform(0.2, 0.42, {settings.bursts, 1}));
    const Array hue = for_each_spark(vg::arange(settings.bursts)(slice(), newaxis) / settings.bursts);
    const Array colour = 0.55 + 0.45 * vg::cos(vg::radians(360 * hue - vg::array({0, 120, 240})));

    // Three normal numbers point evenly in all directions. We see two of the axes.
    const Array direction = rng.normal({settings.bursts * settings.sparks, 3});
    const Array launch = speed * (direction / vg::norm(direction, {}, 1, vg::keepdims))(slice(), slice(0, 2));
    const Array fall = vg::array({0.f, -1.f}) * gravity;
    vg::eval(start, launch, colour);

    const double dt = duration / settings.steps;
    Array position = start, velocity = launch, canvas = vg::zeros({settings.size, settings.size, 3});
    example::ProgressBar bar(settings.steps);
    for (int step = 0; step < settings.steps; ++step) {
        const Array midway = velocity + dt / 2 * (fall - drag * velocity);
        position += dt * midway;
        velocity += dt * (fall - drag * midway);
        program.dump_glsl(position);
        vg::eval(position, velocity);
        canvas = example::add_points(std::exp(-2.5 * dt) * canvas, position(slice(), 0), position(slice(), 1),
                                     50 * dt * colour);
        vg::eval(canvas);
        program.show(1 - vg::exp(-canvas));
        bar.advance();
    }
    bar.erase();

    // With drag in proportion to speed, the flight has a formula.
    const Array terminal = fall / drag;
    const Array exact =
        start + terminal * duration + (launch - terminal) * (1 - std::exp(-drag * duration)) / drag;
    program.check_at_most("distance from the exact flight", vg::max(vg::abs(position - exact)).item<double>(),
                          1e-3);
    program.check_at_least("longest flight", vg::max(vg::abs(position - start)).item<double>(), 1e-4);
    program.save_picture(1 - vg::exp(-canvas));
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("fireworks", "Draws seeded sparks with drag, gravity and fading trails.");
    program.option("--bursts", settings.bursts, "Bursts");
    program.option("--sparks", settings.sparks, "Sparks in each burst");
    program.option("--steps", settings.steps, "Time steps", 20);
    program.option("--size", settings.size, "Pixels along each side", 8);
    program.option("--seed", settings.seed, "Picks the show", 0);
    return program.run(argc, argv, [&] { solve(program, settings); });
}
