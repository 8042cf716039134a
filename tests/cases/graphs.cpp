// Caches that confuse two graphs, and graphs that grow too large.

#include "support.hpp"

TEST_CASE("graphs that differ only in wiring do not share a kernel") {
    for (const int n : repeats) {
        const Array a = stored(Values(n, 1));
        const Array b = stored(Values(n, 2));
        const Array c = stored(Values(n, 4));
        const auto product_less = [&](bool first) {
            const Array p = a + b;
            const Array q = a + c;
            return p * q - (first ? p : q);
        };
        CHECK(difference(product_less(false), 10) == "");
        CHECK(difference(product_less(true), 12) == "");
    }
}

TEST_CASE("graphs that differ only in types do not share a kernel") {
    for (const int n : repeats) {
        for (const auto type : {vg::int32, vg::uint8}) {
            CHECK(difference(stored(Values(n, 3), type).astype(vg::float32) * 2, 6) == "");
        }
    }
}

TEST_CASE("a plan for one input used twice does not serve two inputs") {
    for (const int n : repeats) {
        const Array a = stored(Values(n, 3));
        const Array b = stored(Values(n, 5));
        CHECK(difference(a * a - a, 6) == "");
        CHECK(difference(a * b - a, 12) == "");
        CHECK(difference(a * b - b, 10) == "");
    }
}

TEST_CASE("a plan for equal scalars does not serve different ones") {
    for (const int n : repeats) {
        const Array a = stored(Values(n, 3));
        const auto combine = [&](double s, double t) { return (a * s) + (a * t); };
        CHECK(difference(combine(5, 5), 30) == "");
        CHECK(difference(combine(5, 7), 36) == "");
        CHECK(difference(combine(1, 0), 3) == "");
    }
}

TEST_CASE("a thousand scalars share one kernel" * slow) {
    for (const int n : repeats) {
        const Array x = stored(repeated({1, 2, 3}, n));
        const Meter meter;
        Array scaled = x;
        for (int t = 0; t < 1000; ++t) scaled = evaluated(x * t);
        CHECK(meter.new_kernels() <= 1);
        CHECK(difference(scaled, repeated({999, 1998, 2997}, n)) == "");
    }
}

TEST_CASE("a state that is never evaluated itself does not pile up" * slow) {
    constexpr int steps = 10'000;
    for (const int n : {3, 5001}) {
        const Array a = stored(Values(n, 1));
        Array s = vg::zeros({n});
        float expected = 0;
        const Meter meter;
        for (int step = 0; step < steps; ++step) {
            s = s + 0.1;
            vg::eval(s + a);
            expected += 0.1F;
        }
        CHECK(meter.new_kernels() <= 8);
        CHECK(meter.dispatches() <= 2 * steps);
        CHECK(difference(s, expected, {.relative = 1e-3}) == "");
    }
}

TEST_CASE("a chain of a million operations" * slow) {
    const auto chain = [](int n) {
        Array x = stored(repeated({1, 2, 3}, n));
        for (int step = 0; step < 1'000'000; ++step) x = x + 1;
        return x;
    };
    SUBCASE("can be dropped") { CHECK(chain(1).size() == 3); }
    SUBCASE("can be read") {
        for (const int n : {1, 401}) {
            CHECK(difference(chain(n), repeated({1'000'001, 1'000'002, 1'000'003}, n)) == "");
        }
    }
}

TEST_CASE("an expression may read more arrays than a kernel can bind") {
    for (const int n : repeats) {
        Array total = stored(Values(n, 1));
        for (int k = 1; k < 100; ++k) total = total + stored(Values(n, 1));
        CHECK(difference(total, 100) == "");
    }
}

TEST_CASE("a random array is drawn once, however often it is used") {
    vg::random::Generator rng(42);
    for (const int n : repeats) {
        const Array r = rng.uniform({4 * n});
        CHECK(difference(r - r, 0) == "");
        const Array shifted = evaluated(r + 0);
        CHECK(difference(r, values_of(shifted)) == "");
        CHECK(difference(r, values_of(rng.uniform({4 * n}))) != "");
    }
}
