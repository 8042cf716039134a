// What a program costs on a GL device: dispatches, kernels and memory. Each test runs in a new process, where
// no kernel, pooled buffer or peak is left from another.

#include "programs.hpp"

namespace {

constexpr int side = 512;
constexpr std::int64_t field_bytes = std::int64_t{side} * side * sizeof(float);
/// Room for partial results and rounded sizes, but not for a field.
constexpr std::int64_t slack = field_bytes / 8;

PlaneStress evaluated_stress() {
    PlaneStress stress(side);
    vg::eval(stress.xx, stress.yy, stress.xy);
    return stress;
}

}  // namespace

TEST_SUITE_BEGIN("counts" * doctest::skip(!on_gl()));

TEST_CASE("von Mises is one dispatch, with no temporary array") {
    if (delegated()) return;
    const PlaneStress s = evaluated_stress();
    const Meter meter;
    const Array normal = s.xx * s.xx + s.yy * s.yy - s.xx * s.yy;
    const Array shear = 3 * s.xy * s.xy;
    const Array square = normal + shear;
    const Array v = evaluated(vg::sqrt(square));
    CHECK(meter.dispatches() == 1);
    CHECK(meter.peak_growth() <= field_bytes + slack);
    CHECK(v(0, 0).item<float>() == near(167.55596, 1e-5));
}

TEST_CASE("the peak of von Mises takes two dispatches, and never stores the field") {
    if (delegated()) return;
    const PlaneStress stress = evaluated_stress();
    const Meter meter;
    const Array v = stress.von_mises();
    CHECK(vg::max(v).item<float>() == near(167.55596, 1e-5));
    CHECK(meter.dispatches() <= 2);
    CHECK(meter.peak_growth() <= slack);
}

TEST_CASE("a heat step is one dispatch, between two grids") {
    if (delegated()) return;
    Array u = evaluated(vg::ones({side, side}));
    const Meter meter;
    for (int step = 1; step <= 10; ++step) {
        heat_step(u);
        vg::eval(u);
        CHECK(meter.dispatches() == step);
    }
    CHECK(meter.new_kernels() == 1);
    CHECK(meter.peak_growth() <= field_bytes + slack);
}

TEST_CASE("a thousand scalars compile exactly once") {
    if (delegated()) return;
    const Array x = stored({1, 2, 3});
    const Meter meter;
    for (int t = 0; t < 1000; ++t) vg::eval(x * (t * 0.5));
    CHECK(meter.new_kernels() == 1);
}

TEST_CASE("fifty sizes compile at most four kernels") {
    if (delegated()) return;
    const Meter meter;
    for (int k = 0; k < 50; ++k) {
        const int n = 1 + k * k * k;
        CHECK(difference(stored(Values(n, 3)) * stored(Values(n, 2)) + 1, 7) == "");
    }
    CHECK(meter.new_kernels() <= 4);
}

TEST_CASE("fifty sizes of a heat step compile at most four kernels") {
    if (delegated()) return;
    const Meter meter;
    for (int n = 5; n < 5 + 50 * 3; n += 3) {
        Array u = vg::array(std::vector<float>(static_cast<std::size_t>(n) * n, 1), {n, n});
        heat_step(u);
        CHECK(difference(u, 1) == "");
    }
    CHECK(meter.new_kernels() <= 4);
}

TEST_CASE("assigning a row in a loop costs that row, wherever it lies") {
    if (delegated()) return;
    Array u = evaluated(vg::zeros({side, side}));
    const Meter meter;
    for (int row = 1; row < side; ++row) {
        u(row) = u(row - 1) + 1;
        vg::eval(u);
    }
    CHECK(meter.new_kernels() == 1);
    CHECK(meter.dispatches() == side - 1);
    CHECK(meter.peak_growth() <= slack);
    CHECK(difference(u(slice(), 7), counting(side)) == "");
}

TEST_CASE("assigning an element in a loop costs that element, wherever it lies") {
    if (delegated()) return;
    Array u = evaluated(vg::zeros({side, side}));
    const Meter meter;
    for (int k = 0; k < side; ++k) {
        u(k, k) = k;
        vg::eval(u);
    }
    CHECK(meter.new_kernels() == 1);
    CHECK(meter.peak_growth() <= slack);
    CHECK(difference(vg::sum(u, 0), counting(side)) == "");
}

TEST_CASE("assigning rows without evaluating in between allocates no second array") {
    if (delegated()) return;
    Array u = evaluated(vg::zeros({side, side}));
    const Meter meter;
    for (int row = 1; row < side; ++row) u(row) = u(row - 1) + 1;
    vg::eval(u);
    CHECK(meter.new_kernels() <= 4);
    CHECK(meter.peak_growth() <= slack);
    CHECK(difference(u(slice(), 7), counting(side)) == "");
}

TEST_CASE("a window that moves by any distance compiles nothing new") {
    if (delegated()) return;
    const Array x = stored(counting(1000));
    const auto read_window = [&](int start) {
        CHECK(difference(x(slice(start, start + 256)) + 1, counting(256, start + 1)) == "");
    };
    // An aligned and an unaligned window may each have a kernel.
    read_window(0);
    read_window(1);
    const Meter meter;
    for (int start = 2; start < 700; start += 7) read_window(start);
    CHECK(meter.new_kernels() == 0);
}

TEST_CASE("windows on one array move on their own, and compile nothing new") {
    if (delegated()) return;
    const Array x = stored(counting(1000));
    const auto read_windows = [&](int start, int lag) {
        const auto window = [&](int from) { return x(slice(from, from + 256)); };
        const Array change = window(start + lag) - window(start) + window(start + 1);
        CHECK(difference(change, counting(256, start + lag + 1)) == "");
    };
    read_windows(1, 5);
    const Meter meter;
    for (int start = 2; start < 20; ++start) read_windows(start, 3 * start);
    CHECK(meter.new_kernels() == 0);
}

TEST_SUITE_END();
