// Gradients through `iterate`, against those through the same steps in a plain `for`.

#include <cmath>

#include "support.hpp"

namespace {

using Parameters = std::vector<Array>;

/// Takes the steps of a loop one way or the other.
struct Stepper {
    Parameters operator()(int steps, const auto& step, Parameters state) const {
        if (by_iterate) return vg::iterate_indexed(steps, step, state);
        for (int t = 0; t < steps; ++t) state = step(vg::full({}, t), state);
        return state;
    }
    bool by_iterate;
};

void check_loop_gradient(const auto& objective, const Parameters& at, Tolerance tolerance = {2e-4, 2e-5}) {
    const auto [value, gradients] =
        vg::value_and_grad([&](const Parameters& p) { return objective(Stepper{true}, p); }, at);
    const auto [same_value, expected] =
        vg::value_and_grad([&](const Parameters& p) { return objective(Stepper{false}, p); }, at);
    CHECK(difference(value, values_of(same_value), tolerance) == "");
    for (std::size_t k = 0; k < at.size(); ++k) {
        CHECK(max(abs(expected[k])).template item<double>() > 0);
        CHECK(difference(gradients[k], values_of(expected[k]), tolerance) == "");
    }
}

Array some_field(const vg::Shape& shape, int seed) {
    return evaluated(vg::random::Generator(seed).uniform(shape));
}

Array periodic_laplacian(const Array& u) {
    return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
}

}  // namespace

TEST_CASE("a loop's gradient is right for any number of steps") {
    for (const int steps : {16, 17, 23, 25, 42}) {
        INFO(steps);
        check_loop_gradient(
            [&](Stepper loop, const Parameters& p) {
                const auto step = [&](const Array& t, const Parameters& s) {
                    return Parameters{s[0] + 0.1 * p[1] * sin(s[0] + 0.2 * t)};
                };
                return sum(square(loop(steps, step, {p[0]})[0]));
            },
            {some_field({7}, 1), vg::full({}, 0.8)});
    }
}

TEST_CASE("a wave's gradient passes through its source, its receivers and its clock" * slow) {
    const Array rows = vg::array({1, 3, 3});
    const Array columns = vg::array({2, 4, 5});
    for (const int width : {8, 256}) {
        check_loop_gradient(
            [&](Stepper loop, const Parameters& p) {
                const auto step = [&](const Array& t, Parameters s) {
                    Array next = 2 * s[0] - s[1] + p[0] * periodic_laplacian(s[0]);
                    next(4, 4) += p[1](t) * cos(s[3]);
                    s[2](t) = next(rows, columns);
                    return Parameters{next, s[0], s[2], s[3] + 0.1};
                };
                const Array still = vg::zeros({width, width});
                return sum(square(loop(37, step, {still, still, vg::zeros({37, 3}), vg::zeros({})})[2]));
            },
            {0.2 + 0.1 * some_field({width, width}, 1), some_field({37}, 2)}, {1e-3, 2e-3});
    }
}

TEST_CASE("gradients pass through inner loops, draws, sweeps and states that join late") {
    check_loop_gradient(
        [](Stepper loop, const Parameters& p) {
            const auto inner = [&](const Array& /*t*/, const Parameters& s) {
                return Parameters{0.9 * s[0] + 0.1 * tanh(s[0] * p[0])};
            };
            const auto step = [&](const Array& /*t*/, const Parameters& s) {
                return Parameters{loop(16, inner, {s[1]})[0], s[0] + 0.1, s[2] + 1};
            };
            return sum(loop(16, step, {vg::ones({3}), vg::ones({3}), vg::zeros({}, vg::int32)})[0]);
        },
        {some_field({3}, 1)});
    check_loop_gradient(
        [](Stepper loop, const Parameters& p) {
            const auto step = [&](const Array& t, Parameters s) {
                s[0](t + 1) += p[1] * sin(s[0](t));
                return s;
            };
            return sum(square(loop(20, step, {p[0]})[0]));
        },
        {some_field({21, 2}, 2), some_field({2}, 3)});

    // The backward loop must draw what the forward one did: the product is linear in its start.
    vg::random::Generator generator(4);
    const auto [product, slope] = vg::value_and_grad(
        [&](const Array& x) {
            return sum(vg::iterate(
                30, [&](const Array& y) { return y * (0.5 + generator.uniform({1})); }, x));
        },
        vg::ones({1}));
    CHECK(difference(slope, product.item<double>(), {1e-5, 0}) == "");
}

TEST_CASE("a loop has a second derivative, and a gradient may be taken inside a loop") {
    const auto growth = [](const Array& k) {
        return sum(vg::iterate(
            20, [&](const Array& y) { return y * k; }, vg::ones({2})));
    };
    const auto slope = [&](const Array& k) { return vg::value_and_grad(growth, k).second; };
    CHECK(difference(vg::value_and_grad(slope, vg::full({}, 1.0)).second, 2 * 20 * 19, {1e-5, 0}) == "");
    const Array descended = vg::iterate(
        2, [&](const Array& k) { return k - 1e-3 * slope(k); }, vg::full({}, 1.0));
    CHECK(difference(descended, 0.96 - 0.04 * std::pow(0.96, 19), {1e-5, 0}) == "");
}

TEST_CASE("an element that a loop's objective leaves out has no NaN for a slope") {
    const auto objective = [](const Array& x) {
        return vg::iterate(
            16, [](const Array& y) { return sqrt(y); }, x)(1);
    };
    CHECK(difference(vg::value_and_grad(objective, stored({0, 1})).second, {0, 1.0 / 65536}, {1e-5, 0}) ==
          "");
}

TEST_CASE("a gradient through many steps keeps few of them" * slow) {
    if (delegated()) return;
    constexpr std::int64_t state_bytes = 4 << 16;
    const Array start = some_field({256, 256}, 1);
    const auto misfit = [&](const Array& k) {
        return sum(square(vg::iterate(
            400, [&](const Array& u) { return u + k * periodic_laplacian(u); }, start)));
    };
    const Array k = evaluated(vg::full({256, 256}, 0.001));
    const Meter meter;
    const auto along_all = sum(vg::value_and_grad(misfit, k).second).item<double>();
    CHECK(meter.peak_growth() <= 35 * state_bytes);
    CHECK(meter.new_kernels() <= 35);
    CHECK(along_all == near((misfit(k + 2e-5) - misfit(k - 2e-5)).item<double>() / 4e-5, 0.01));
}

TEST_CASE("the gradient of a row costs only that row" * slow) {
    if (delegated()) return;
    const Array rows = some_field({1000, 256}, 1);
    const Array picked = evaluated(vg::arange(256));
    const Meter meter;
    for (const int form : {0, 1, 2}) {
        const auto objective = [&](const Array& x) {
            if (form == 0)
                return sum(vg::iterate_indexed(
                    1000, [&](const Array& t, const Array& h) { return tanh(0.5 * h + x(t)); },
                    vg::zeros({256})));
            Array h = vg::zeros({256});
            for (int t = 0; t < 1000; ++t) h = tanh(0.5 * h + (form == 1 ? x(t) : x(t, picked)));
            return sum(h);
        };
        const auto [value, gradient] = vg::value_and_grad(objective, rows);
        CHECK(sum(gradient).item<double>() ==
              near((objective(rows + 0.01) - objective(rows - 0.01)).item<double>() / 0.02, 0.01));
    }
    CHECK(meter.peak_growth() <= 12 << 20);
}
