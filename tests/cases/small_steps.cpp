// Loops whose whole step is small enough for one group or one function.

#include "support.hpp"

namespace {

/// Compares `iterate` with steps that are evaluated one by one, and gives its dispatches. A strict watchdog
/// makes several of one kernel.
std::int64_t check_small_steps(int steps, const auto& step, std::vector<Array> state,
                               Tolerance tolerance = {}) {
    vg::eval(state);
    const std::vector<Array> results = vg::iterate_indexed(steps, step, state);
    const Meter meter;
    vg::eval(results);
    const std::int64_t dispatches = meter.dispatches();
    for (int t = 0; t < steps; ++t) {
        state = step(evaluated(vg::full({}, t)), state);
        vg::eval(state);
    }
    for (std::size_t k = 0; k < state.size(); ++k)
        CHECK(difference(results[k], values_of(state[k]), tolerance) == "");
    return dispatches;
}

Array small_noise(const vg::Shape& shape, vg::DType type = vg::float32) {
    return evaluated(vg::random::Generator(5).uniform(shape).astype(type));
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("an orbit with its energies is one kernel") {
    for (const vg::DType type : {vg::float32, vg::float64}) {
        const auto step = [](const Array& t, std::vector<Array> s) {
            s[0] += 0.01 * s[1];
            const Array apart = s[0](vg::newaxis) - s[0](slice(), vg::newaxis);
            const Array nearness = 1 / sqrt(sum(apart * apart, 2) + 0.5);
            s[1] += 1e-3 * sum(apart * (nearness * nearness * nearness)(vg::ellipsis, vg::newaxis), 1);
            s[2](t) = 0.5 * sum(s[1] * s[1]) - 0.05 * sum(nearness);
            return s;
        };
        const Array x = small_noise({30, 3}, type);
        CHECK(check_small_steps(40, step, {x, x - 0.5, vg::zeros({40}, type)}, {1e-4, 1e-5}) <= 10);
    }
}

TEST_CASE("a step with an inner loop, boundaries and a CFL limit is one kernel") {
    const auto in = slice(1, -1);
    const auto around = [&](const Array& a) {
        return a(slice(0, -2), in) + a(slice(2, {}), in) + a(in, slice(0, -2)) + a(in, slice(2, {}));
    };
    const auto step = [&](const Array& /*t*/, std::vector<Array> s) {
        s[0] = vg::iterate(
            3,
            [&](Array p) {
                p(in, in) = 0.25 * (around(p) + s[1](in, in));
                return p;
            },
            s[0]);
        s[1](0) = -0.5 * s[0](1);
        s[1](slice(), -1) = 1 - 0.5 * s[0](slice(), -2);
        s[1](in, in) += 0.2 / (1 + max(abs(s[0]))) * (around(s[1]) - 4 * s[1](in, in));
        return s;
    };
    for (const int width : {9, 64})
        CHECK(check_small_steps(20, step, {small_noise({width, width}), vg::zeros({width, width})},
                                {1e-4, 1e-5}) <= 15);
}

TEST_CASE("a plain for within a small step is an inner loop, whatever its scalars do") {
    for (const double growth : {0.0, 0.001}) {
        const auto step = [&](const Array& /*t*/, std::vector<Array> s) {
            for (int sweep = 0; sweep < 30; ++sweep) {
                s[0](slice(1, -1)) = (0.45 + growth * sweep) * (s[0](slice(0, -2)) + s[0](slice(2, {})));
                s[0](0) = s[0](1);
            }
            s[0] /= mean(s[0]);
            return s;
        };
        const std::int64_t dispatches = check_small_steps(20, step, {small_noise({40})}, {1e-4, 1e-5});
        if (growth == 0 && on_gl()) CHECK(dispatches <= 15);
    }
}

TEST_CASE("small steps take every width of element, look-ups and writes at computed places") {
    const Array table = evaluated((vg::arange(256) * 37 % 251).astype(vg::uint8));
    const auto step = [&](const Array& t, std::vector<Array> s) {
        const Array largest = argmax(s[0]);
        s[1] = (s[1] * 3 + sum(s[0].astype(vg::int64) * s[2])) % 1'000'000'007;
        s[0] = table(roll(s[0], 1) + s[0](largest));
        s[0](largest) = t.astype(vg::uint8);
        s[2] = s[2] ^ (s[0] > mean(s[0]).astype(vg::uint8));
        return s;
    };
    check_small_steps(25, step, {table(slice(0, 131)), vg::ones({}, vg::int64), vg::zeros({131}, vg::bool_)});
}

TEST_CASE("a recurrent cell with a matrix is one kernel") {
    const Array w = small_noise({16, 16}) - 0.5;
    const Array x = small_noise({50, 4, 16});
    vg::eval(w);
    const auto step = [&](const Array& t, const std::vector<Array>& s) {
        return std::vector{tanh(0.3 * matmul(s[0], w) + x(t))};
    };
    CHECK(check_small_steps(50, step, {vg::zeros({4, 16})}, {1e-4, 1e-5}) <= 4);
}

TEST_CASE("a small LU factorisation shrinks within one kernel") {
    constexpr int n = 48;
    const Array start = evaluated(small_noise({n, n}) + n * vg::eye(n));
    Values expected = values_of(start);
    Array a = start;
    const Meter meter;
    for (int k = 0; k + 1 < n; ++k) {
        const auto rest = slice(k + 1, {});
        a(rest, k) /= a(k, k);
        a(rest, rest) -= a(rest, k, vg::newaxis) * a(k, rest);
        for (int i = k + 1; i < n; ++i) {
            expected[i * n + k] /= expected[k * n + k];
            for (int j = k + 1; j < n; ++j) expected[i * n + j] -= expected[i * n + k] * expected[k * n + j];
        }
    }
    CHECK(difference(a, expected, {1e-5, 1e-6}) == "");
    CHECK(meter.dispatches() <= 12);
}

TEST_SUITE_END();
