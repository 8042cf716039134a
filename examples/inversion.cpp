// Waveform inversion: shots echo through a hidden speed map, and gradients through the wave solver recover
// that map from what the receivers hear. The gradient of `iterate` is a loop too, and keeps only a few of its
// steps.

#include <numbers>

#include "support/program.hpp"

namespace {

using vg::Array, vg::slice, vg::newaxis;

constexpr int shots = 4;
constexpr int receivers = 48;
constexpr double usual_speed = 0.5;  // In cells per step.

/// Whole-numbered places on a circle near the rim of the grid.
std::pair<Array, Array> ring(int count, int size, double turn) {
    const Array angle = (vg::arange(count) + turn) * (2 * std::numbers::pi / count);
    const auto place = [&](const Array& side) {
        return vg::round(0.5 * size + 0.36 * size * side).astype(vg::int32);
    };
    return {place(vg::sin(angle)), place(vg::cos(angle))};
}

/// Fires all shots side by side, and gives what each receiver hears of each in each step.
class Survey {
public:
    Survey(int size, const Array& radius)
        : steps_(2 * size), quiet_(vg::zeros({shots, size, size})), sources_(quiet_) {
        std::tie(rows_, columns_) = ring(receivers, size, 0);
        const auto [row, column] = ring(shots, size, 0.5);
        sources_(vg::arange(shots), row, column) = 1;
        damping_ = 1 - 3 * vg::square(vg::maximum(vg::minimum(radius, 1) - 0.8, 0));
        const Array phase = vg::square((vg::arange(steps_) - 0.4 * size) * (6.0 / size));
        wavelet_ = (1 - 2 * phase) * vg::exp(-phase);
        vg::eval(rows_, columns_, sources_, damping_, wavelet_);
    }

    Array operator()(const Array& speed) const {
        const auto step = [&](const Array& t, const Array& u, const Array& before, Array heard) {
            const Array laplacian =
                vg::roll(u, 1, 1) + vg::roll(u, -1, 1) + vg::roll(u, 1, 2) + vg::roll(u, -1, 2) - 4 * u;
            const Array next =
                u + damping_ * (u - before) + speed * speed * laplacian + wavelet_(t) * sources_;
            heard(t) = next(slice(), rows_, columns_);
            return std::tuple{next, u, heard};
        };
        return std::get<2>(
            vg::iterate_indexed(steps_, step, quiet_, quiet_, vg::zeros({steps_, shots, receivers})));
    }

private:
    int steps_;
    Array quiet_, sources_, rows_, columns_, damping_, wavelet_;
};

void invert(example::Program& program, int size, int rounds) {
    const Array x = vg::linspace(-1, 1, size), y = x(slice(), newaxis), radius = vg::hypot(x, y);
    const auto blob = [&](double east, double south) {
        return vg::exp(-25 * (vg::square(x - east) + vg::square(y - south)));
    };
    const Array hidden = usual_speed + 0.05 * (blob(-0.2, -0.15) - blob(0.22, 0.2));
    const Survey survey(size, radius);
    const Array observed = survey(hidden);
    const auto misfit = [&](const Array& speed) { return vg::sum(vg::square(survey(speed) - observed)); };

    // Descent with momentum, kept away from the shots and the receivers, where the gradient is singular.
    const Array inside = vg::clip(8 * (0.65 - radius), 0, 1);
    const vg::ImageOptions colours{.low = usual_speed - 0.05, .high = usual_speed + 0.05};
    Array speed = vg::full({size, size}, usual_speed), momentum = vg::zeros_like(speed), rate;
    const auto first_misfit = misfit(speed).item<double>();
    for (int round = 0; round < rounds; ++round) {
        const Array slope = inside * vg::value_and_grad(misfit, speed).second;
        if (round == 0) rate = 0.01 / vg::max(vg::abs(slope));
        momentum = 0.6 * momentum - rate * slope;
        speed += momentum;
        program.dump_glsl(speed);
        vg::eval(speed, momentum);
        program.show(vg::concatenate({hidden, speed}, 1), colours);
    }
    const auto error = [&](const Array& map) {
        return vg::sqrt(vg::mean(vg::square(map - hidden))).item<double>();
    };
    program.check_at_most("misfit, over the first", misfit(speed).item<double>() / first_misfit, 0.02);
    program.check_at_most("error of the map, over the first",
                          error(speed) / error(vg::full({size, size}, usual_speed)), 0.25);
    program.save_picture(vg::concatenate({hidden, speed}, 1), colours);
}

}  // namespace

int main(int argc, char** argv) {
    int size = 128;
    int rounds = 30;
    example::Program program("inversion",
                             "Recovers a hidden speed map from waves. The picture has it on the left.");
    program.option("--size", size, "Cells along each side", 32);
    program.option("--rounds", rounds, "Steps of the descent", 10);
    return program.run(argc, argv, [&] { invert(program, size, rounds); });
}
