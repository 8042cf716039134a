// Solvers that keep a small value from each step.

#include <functional>

#include "support.hpp"

namespace {

constexpr int grid_side = 512;
constexpr std::int64_t grid_bytes = std::int64_t{4} * grid_side * grid_side;
constexpr int grid_steps = 200;

/// Runs a solver whose inner cells count the steps, and checks that it never held half of their grids.
void solve(bool evaluates, const std::function<void(int, const Array&)>& observe,
           const std::function<void()>& check) {
    const slice in(1, -1);
    Array u = evaluated(vg::zeros({grid_side, grid_side}));
    const Meter meter;
    for (int step = 0; step < grid_steps; ++step) {
        u(in, in) += 1;
        if (evaluates) vg::eval(u);
        observe(step, u);
    }
    check();
    CHECK(meter.peak_growth() < grid_steps / 2 * grid_bytes);
}

void collect(const std::function<Array(const Array&)>& sample) {
    for (const bool evaluates : {false, true}) {
        std::vector<Array> samples;
        solve(
            evaluates, [&](int /*step*/, const Array& u) { samples.push_back(sample(u)); },
            [&] { CHECK(difference(vg::stack(samples), counting(grid_steps, 1)) == ""); });
    }
}

}  // namespace

TEST_SUITE_BEGIN("histories");

TEST_CASE("a cell or a reduction from each step does not keep each step's grid") {
    if (delegated()) return;
    collect([](const Array& u) { return u(7, 9); });
    collect([](const Array& u) { return (u(7, 9) + u(20, 30)) / 2; });
    collect([](const Array& u) { return max(2 * u) / 2; });
}

TEST_CASE("nor does a history array that is assigned to") {
    if (delegated()) return;
    for (const bool evaluates : {false, true}) {
        Array history = vg::zeros({grid_steps});
        solve(
            evaluates, [&](int step, const Array& u) { history(step) = u(7, 9); },
            [&] { CHECK(difference(history, counting(grid_steps, 1)) == ""); });
    }
}

TEST_CASE("small values that are used at once, or share one array, evaluate nothing early") {
    Array u = evaluated(vg::ones({4 * grid_side, grid_side}));
    const Meter meter;
    Array total = vg::zeros({grid_side});
    for (int row = 0; row < 40; ++row) total += u(row);
    for (int step = 0; step < 40; ++step) u(0) = u(1) + max(u);
    CHECK(meter.dispatches() == 0);
    CHECK(difference(total, 40) == "");
    CHECK(difference(u(0), 41) == "");
}

TEST_CASE("a slice that was dropped frees its array") {
    const std::int64_t before = vg::stats().bytes_in_use;
    CHECK(evaluated(vg::ones({grid_side, grid_side}))(3).size() == grid_side);
    CHECK(vg::stats().bytes_in_use == before);
}

TEST_SUITE_END();
