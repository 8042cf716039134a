// A GPU without float64 leaves the work that needs it to the CPU, and keeps the rest.

#include "support.hpp"

namespace {

bool lacks_float64() { return vg::default_device() == "gles"; }

/// Whether the default device itself produced an evaluated array.
bool stayed(const Array& a) { return vg::explain(a).starts_with("On " + vg::default_device() + ":"); }

int evaluations_that_stayed() {
    const std::string report = vg::report();
    const std::string label = "evaluations: ";
    const auto section = report.find('\n' + vg::default_device() + ':');
    return std::stoi(report.substr(report.find(label, section) + label.size()));
}

Array settled(Array u, int steps) {
    for (int step = 0; step < steps; ++step) u = vg::roll(u, 1) * 0.5 + 1;
    return u;
}

}  // namespace

TEST_CASE("float64 keeps its digits, even where the device has none") {
    for (const int n : repeats) {
        const Array x = stored(repeated({1, 2, 3}, n), vg::float64) + 0x1p-40;
        CHECK(difference(x - vg::floor(x), 0x1p-40) == "");
        CHECK(vg::sum(x).item<double>() == near(n * (6 + 3 * 0x1p-40), 1e-14));
        // The result mixes with arrays that never left the device.
        const Array back = ((x - 1) * 0x1p40).astype(vg::float32)(0) + stored(Values(n, 1));
        CHECK(difference(back, 2) == "");
    }
    CHECK(report_mentions("has no float64") == lacks_float64());
}

TEST_CASE("float32 work stays on its device beside float64 work") {
    const Array narrow = stored(Values(1000, 10));
    const Array wide = stored(Values(1000, 10), vg::float64);

    SUBCASE("before it") {
        const Array u = settled(narrow, 3);
        const Array total = vg::sum(u.astype(vg::float64) + 0x1p-30);
        CHECK((vg::explain(total).find("only the parts that need it") != std::string::npos) ==
              lacks_float64());
        CHECK(total.item<double>() == 3000 + 1000 * 0x1p-30);
        CHECK(stayed(u));
        CHECK(stayed(total) != lacks_float64());
    }
    SUBCASE("after it") {
        const Array u = evaluated(settled(((wide + 0x1p-30 - 10) * 0x1p30).astype(vg::float32), 3));
        CHECK(stayed(u));
        CHECK(difference(u, 1.875) == "");
    }
    SUBCASE("independent of it") {
        const Array a = narrow * 2;
        const Array b = wide * 3;
        vg::eval(a, b);
        CHECK(stayed(a));
        CHECK(difference(a, 20) == "");
        CHECK(difference(b, 30) == "");
    }
    SUBCASE("in a loop that reads its result") {
        const Array rate = (wide / 20).astype(vg::float32);
        const Array u = vg::iterate(
            3000, [&](const Array& x) { return vg::roll(x, 1) * rate + 1; }, narrow);
        CHECK(vg::sum(u.astype(vg::float64)).item<double>() == 2000);
        CHECK(stayed(u));
    }
    SUBCASE("with an index that is out of range") {
        const Array picked = (narrow * 2)((wide * 100).astype(vg::int32)) + 1;
        CHECK_THROWS_WITH(values_of(picked), doctest::Contains("it holds 1000"));
    }
}

TEST_CASE("steps that are too small to repay a transfer do not change devices") {
    Array u = stored({1, 2, 3, 4});
    const int before = evaluations_that_stayed();
    for (int step = 0; step < 20; ++step)
        u = 5 - u + (vg::mean(u.astype(vg::float64)) - 2.5).astype(vg::float32);
    CHECK(difference(u, {1, 2, 3, 4}) == "");
    CHECK(evaluations_that_stayed() - before <= 2);
}

TEST_CASE("a broadcast that float64 work reads is not stored for it" * slow) {
    if (delegated()) return;
    constexpr int n = 6000;
    const Array x = stored(Values(n, 0));
    const Meter meter;
    const Array pairs = vg::exp(vg::sin(vg::reshape(x, {n, 1}) - x));
    CHECK(vg::sum(pairs.astype(vg::float64)).item<double>() == n * n);
    CHECK(meter.peak_growth() < 16 << 20);
}

TEST_CASE("a float64 total of each step does not keep all steps in memory" * slow) {
    if (delegated()) return;
    constexpr int n = 1 << 21;
    constexpr int steps = 48;
    Array u = stored(Values(n, 0));
    Array total = vg::zeros({}, vg::float64);
    const Meter meter;
    for (int step = 0; step < steps; ++step) {
        u = vg::cos(vg::sin(u - u));
        total += vg::sum(u.astype(vg::float64));
    }
    CHECK(total.item<double>() == steps * n);
    CHECK(meter.peak_growth() < steps * n * 4 / 2);
}
