// Which strategy a loop gets, and that it gives what single steps give. tests/property covers odd bodies.

#include <functional>

#include "programs.hpp"

namespace {

using Arrays = std::vector<Array>;
using Step = std::function<Arrays(Arrays)>;

const auto in = slice(1, -1);
const auto lo = slice(0, -2);
const auto hi = slice(2, {});

Arrays noise(const std::vector<vg::Shape>& shapes) {
    vg::random::Generator rng(7);
    Arrays arrays;
    for (const vg::Shape& shape : shapes) arrays.push_back(evaluated(rng.uniform(shape)));
    return arrays;
}

bool has_few_buffers() { return environment("VGPU_LIMITS") == "es31-min"; }

/// Runs a loop with `iterate` and as a plain `for`. Both must have the strategy, and match single steps.
void check_loop(const std::string& strategy, int steps, const Step& step, const Arrays& start) {
    Arrays single = start;
    Arrays plain = start;
    for (int k = 0; k < steps; ++k) {
        single = step(single);
        vg::eval(single);
        plain = step(plain);
    }
    for (const Arrays& fused : {vg::iterate(steps, step, start), plain}) {
        vg::eval(fused);
        const std::string plan = vg::explain(fused[0]);
        CAPTURE(plan);
        CHECK(plan.find("a loop of " + std::to_string(steps) + " steps: ") != std::string::npos);
        CHECK(plan.find(strategy) != std::string::npos);
        for (std::size_t k = 0; k < start.size(); ++k)
            CHECK(difference(fused[k], values_of(single[k]), {1e-5, 1e-5}) == "");
    }
}

Array laplacian(const Array& u) { return u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * u(in, in); }

Arrays heat(Arrays s) {
    heat_step(s[0]);
    return s;
}

}  // namespace

TEST_SUITE_BEGIN("time fusion");

TEST_CASE("a pointwise body keeps its state in registers") {
    const auto swing = [](Arrays s) {
        s[1] -= 0.015 * sin(s[0]);
        s[0] += 0.015 * s[1];
        return s;
    };
    check_loop("pointwise", 101, swing, noise({{1003}, {1003}}));
}

TEST_CASE("a small grid stays in one tile") { check_loop("resident", 37, heat, noise({{29, 31}})); }

TEST_CASE("a large grid is tiled in time" * slow) {
    check_loop("tiled in time", 23, heat, noise({{611, 1301}}));
}

TEST_CASE("with many tiles, neighbours along a row exchange cells of any type" * slow) {
    const auto stir = [](Arrays s) {
        s[0] = roll(s[0], 2, 1) - roll(s[0], -1, 1) + roll(roll(s[0], 1, 0), -1, 1);
        return s;
    };
    for (const vg::DType type : {vg::float32, vg::int32, vg::float64, vg::int64}) {
        CAPTURE(type);
        check_loop("stencil over", 6, stir,
                   {evaluated((100 * noise({{700, 1403}})[0]).astype(vg::int32).astype(type))});
    }
}

TEST_CASE("a wide stencil in one dimension" * slow) {
    const auto smooth = [](Arrays s) {
        s[0](slice(3, -3)) =
            0.25 * (s[0](slice(0, -6)) + s[0](slice(2, -4)) + s[0](slice(4, -2)) + s[0](slice(6, {})));
        return s;
    };
    check_loop("tiled in time", 19, smooth, noise({{700'001}}));
}

TEST_CASE("a stencil in three dimensions") {
    const auto spread = [](Arrays s) {
        Array& u = s[0];
        u(in, in, in) =
            (u(lo, in, in) + u(hi, in, in) + u(in, lo, in) + u(in, hi, in) + u(in, in, lo) + u(in, in, hi)) /
            6;
        return s;
    };
    check_loop("stencil over", 17, spread, noise({{7, 8, 13}}));
}

TEST_CASE("a wave remembers the step before") {
    const auto wave = [](Arrays s) {
        Array next = s[0];
        next(in, in) = 2 * s[0](in, in) - s[1](in, in) + 0.25 * laplacian(s[0]);
        return Arrays{next, s[0]};
    };
    check_loop("stencil over", 21, wave, noise({{150, 203}, {150, 203}}));
}

TEST_CASE("coupled fields with periodic boundaries") {
    const auto around = [](const Array& u) {
        return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
    };
    const auto gray_scott = [&](Arrays s) {
        const Array reaction = s[0] * s[1] * s[1];
        return Arrays{s[0] + 0.16 * around(s[0]) - reaction + 0.035 * (1 - s[0]),
                      s[1] + 0.08 * around(s[1]) + reaction - 0.1 * s[1]};
    };
    check_loop("stencil over", 13, gray_scott, noise({{90, 131}, {90, 131}}));
}

TEST_CASE("a coefficient array, and boundaries that are copied") {
    const Array conductivity = noise({{98, 75}})[0];
    const auto insulated = [&](Arrays s) {
        Array& u = s[0];
        u(in, in) += 0.2 * conductivity * laplacian(u);
        u(0) = u(1);
        u(-1) = u(-2);
        u(slice(), 0) = u(slice(), -2);
        u(slice(), -1) = u(slice(), 1);
        return s;
    };
    check_loop("stencil over", 11, insulated, noise({{100, 77}}));
}

TEST_CASE("staggered fields of different shapes") {
    const auto later = slice(1, {});
    const auto earlier = slice(0, -1);
    const auto fdtd = [&](Arrays s) {
        s[1] -= 0.5 * (s[0](slice(), later) - s[0](slice(), earlier));
        s[2] += 0.5 * (s[0](later) - s[0](earlier));
        s[0](in, in) += 0.5 * (s[2](later, in) - s[2](earlier, in) - s[1](in, later) + s[1](in, earlier));
        return s;
    };
    check_loop(has_few_buffers() ? "more buffers" : "stencil over", 15, fdtd,
               noise({{70, 90}, {70, 89}, {69, 90}}));
}

TEST_CASE("a body with a reduction is replayed, and explain says why") {
    const auto normalise = [](Arrays s) {
        s[0](in) = s[0](lo) + s[0](hi) / max(s[0]);
        return s;
    };
    check_loop("replayed step by step, since the reduce of shape () needs", 9, normalise, noise({{500}}));
}

TEST_CASE("a scalar may change with each step of a plain loop") {
    Array single = evaluated(vg::zeros({40, 50}));
    Array plain = single;
    const auto drive = [](Array& u, int step) {
        u(20, 25) = std::sin(0.1 * step);
        heat_step(u);
    };
    for (int step = 0; step < 200; ++step) {
        drive(plain, step);
        drive(single, step);
        vg::eval(single);
    }
    CHECK(vg::explain(plain).find("stencil over") != std::string::npos);
    CHECK(difference(plain, values_of(single), {1e-5, 1e-6}) == "");
}

TEST_CASE("100,000 steps of a plain loop take flat memory and few kernels" * slow) {
    if (delegated()) return;
    constexpr int steps = 100'000;
    const Meter meter;
    Array u = vg::zeros({16, 16});
    u(0) = 100;
    for (int step = 0; step < steps; ++step) heat_step(u);
    // In the steady state the four sides, each hot in turn, would add up to 100 everywhere.
    CHECK(vg::mean(u(slice(7, 9), slice(7, 9))).item<float>() == near(25, 1e-4));
    CHECK(meter.new_kernels() <= 12);
    CHECK(meter.dispatches() < steps / 20);
    CHECK(meter.peak_growth() < 16 << 10);
}
