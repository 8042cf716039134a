// A swarm of double pendulums starts from almost the same place, and chaos drives them apart. Each pendulum
// needs no other, so vg::iterate keeps its state in registers from one step to the next.

#include <cmath>

#include "support/program.hpp"
#include "support/progress.hpp"

using vg::Array, vg::slice;

struct Settings {
    int count = 4096;
    int frames = 800;
    double duration = 12;
    double dt = 0.0025;
    double spread = 0.01;
};

// Both arms are 1 m long, and both bobs weigh 1 kg.
constexpr double g = 9.81;

/// The angles of the upper and the lower arm, and then their angular velocities.
using State = std::vector<Array>;

State derivative(const State& s) {
    const Array &a1 = s[0], &a2 = s[1], &w1 = s[2], &w2 = s[3];
    const Array sine = vg::sin(a1 - a2), cosine = vg::cos(a1 - a2);
    const Array torque1 = -w2 * w2 * sine - 2 * g * vg::sin(a1);
    const Array torque2 = w1 * w1 * sine - g * vg::sin(a2);
    const Array inertia = 2 - cosine * cosine;
    return {w1, w2, (torque1 - cosine * torque2) / inertia, (2 * torque2 - cosine * torque1) / inertia};
}

Array energy(const State& s) {
    const Array &a1 = s[0], &a2 = s[1], &w1 = s[2], &w2 = s[3];
    const Array kinetic = w1 * w1 + 0.5 * w2 * w2 + w1 * w2 * vg::cos(a1 - a2);
    return kinetic + g * (3 - 2 * vg::cos(a1) - vg::cos(a2));
}

State runge_kutta_step(State s, double dt) {
    const auto ahead = [&](const State& slope, double time) {
        return State{s[0] + time * slope[0], s[1] + time * slope[1], s[2] + time * slope[2],
                     s[3] + time * slope[3]};
    };
    const State k1 = derivative(s);
    const State k2 = derivative(ahead(k1, dt / 2));
    const State k3 = derivative(ahead(k2, dt / 2));
    const State k4 = derivative(ahead(k3, dt));
    for (int i = 0; i < 4; ++i) s[i] += dt / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]);
    return s;
}

/// How far to the side the lower bob is.
Array sideways(const State& s) { return vg::sin(s[0]) + vg::sin(s[1]); }

void solve(example::Program& program, const Settings& settings) {
    const double frame_time = settings.duration / settings.frames;
    const long steps_per_frame = std::lround(std::ceil(frame_time / settings.dt));
    const double dt = frame_time / static_cast<double>(steps_per_frame);

    const Array still = vg::zeros({settings.count});
    const State start{still + 2, 2 + vg::linspace(0, settings.spread, settings.count), still, still};

    // Time runs to the right, and each column shows where the lower bobs are.
    const int rows = 320;
    Array density = vg::zeros({rows, settings.frames});
    State swarm = start;
    example::ProgressBar bar(settings.frames);
    for (int frame = 0; frame < settings.frames; ++frame) {
        swarm = vg::iterate(
            steps_per_frame, [&](const State& s) { return runge_kutta_step(s, dt); }, swarm);
        program.dump_glsl(swarm[0]);
        vg::eval(swarm);
        density(slice(), frame) = vg::histogram(sideways(swarm), rows, {-2.1, 2.1}).first;
        vg::eval(density);
        program.show(vg::log1p(density), {.colormap = vg::Colormap::inferno});
        bar.advance();
    }
    bar.erase();

    fmt::print("width of the swarm: {:.2g} m at first, {:.2g} m after {} s\n",
               vg::ptp(sideways(start)).item<double>(), vg::ptp(sideways(swarm)).item<double>(),
               settings.duration);
    program.check_near("energy of the first pendulum at the start", energy(start)(0).item<double>(),
                       3 * g * (1 - std::cos(2)), 1e-4);
    const Array drift = vg::max(vg::abs(energy(swarm) / energy(start) - 1));
    program.check_at_most("relative energy drift", drift.item<double>(), 1e-3);
    program.save_picture(vg::log1p(density), {.colormap = vg::Colormap::inferno});
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("pendulum", "Follows a swarm of double pendulums into chaos, with RK4.");
    program.option("--count", settings.count, "Pendulums", 2);
    program.option("--duration", settings.duration, "In s");
    program.option("--dt", settings.dt, "The longest time step, in s");
    program.option("--spread", settings.spread, "How much the first angles differ, in radians");
    program.option("--frames", settings.frames, "Columns of the picture");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
