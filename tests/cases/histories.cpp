// Solvers that keep a small value from each step.

#include <functional>
#include <thread>

#include "support.hpp"

namespace {

constexpr int grid_side = 512;
constexpr std::int64_t grid_bytes = std::int64_t{4} * grid_side * grid_side;
constexpr int grid_steps = 200;

/// The budget of retained arrays, and room for what these programs hold themselves.
constexpr std::int64_t most_bytes = 48 << 20;

/// Runs a solver whose inner cells count the steps, and checks that it never held a quarter of their grids.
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
    CHECK(meter.peak_growth() < most_bytes);
}

void collect(const std::function<Array(const Array&)>& sample) {
    for (const bool evaluates : {false, true}) {
        std::vector<Array> samples;
        solve(
            evaluates, [&](int /*step*/, const Array& u) { samples.push_back(sample(u)); },
            [&] {
                const Array least = min(reshape(vg::stack(samples), {grid_steps, -1}), 1);
                CHECK(difference(least, counting(grid_steps, 1)) == "");
            });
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

TEST_CASE("nor does a strided sample, or what a mask selects") {
    if (delegated()) return;
    collect([](const Array& u) { return u(slice(4, -4, 4), slice(4, -4, 4)); });
    const Array patch = evaluated(pad(vg::ones({4, 4}, vg::bool_), (grid_side - 4) / 2));
    collect([&](Array u) -> Array { return u(patch); });
}

TEST_CASE("a running total beside a solver keeps a few of its grids") {
    if (delegated()) return;
    for (const bool evaluates : {true, false}) {
        Array total = vg::zeros({grid_side, grid_side});
        solve(
            evaluates, [&](int /*step*/, const Array& u) { total += u; },
            [&] { CHECK(total(7, 9).item<int>() == grid_steps * (grid_steps + 1) / 2); });
    }
}

TEST_CASE("so does a total of uploads, and one that other threads add to") {
    if (delegated()) return;
    const std::vector<float> ones(grid_bytes / 4, 1);
    Array uploads = vg::zeros({ones.size()});
    Array total = vg::zeros({grid_side, grid_side});
    const auto observe = [&](int /*step*/, const Array& u) {
        uploads += vg::array(ones, {ones.size()});
        std::thread([&] { total = maximum(total, u); }).join();
    };
    solve(true, observe, [&] {
        CHECK(difference(uploads, grid_steps) == "");
        CHECK(total(7, 9).item<int>() == grid_steps);
    });
}

TEST_CASE("means under ever new masks keep none of the masks") {
    if (delegated()) return;
    constexpr int bins = 100;
    constexpr int per_bin = 4000;
    const Array x = stored(counting(bins * per_bin));
    Array means = vg::zeros({bins});
    const Meter meter;
    for (int i = 0; i < bins; ++i) means(i) = mean(x((x >= i * per_bin) & (x < (i + 1) * per_bin)));
    CHECK(difference((means + 0.5) / per_bin, counting(bins, 0.5), {.relative = 1e-6}) == "");
    CHECK(meter.peak_growth() < most_bytes);
}

TEST_CASE("arrays that shrink or grow on each step share their buffers") {
    if (delegated()) return;
    const slice in(1, -1);
    const auto blurred = [&](const Array& a) {
        return (a(slice(2, {}), in) + a(slice(-2), in) + a(in, slice(2, {})) + a(in, slice(-2))) / 4;
    };
    Array u = evaluated(vg::ones({1024, 1024}));
    const Meter meter;
    for (int step = 0; step < 200; ++step) u = blurred(u);
    CHECK(difference(u, 1) == "");
    for (int step = 0; step < 100; ++step) u = blurred(pad(u, 2, vg::Pad::constant, 1));
    CHECK(difference(u, 1) == "");
    for (int step = 0; step < 100; ++step)
        u = vg::iterate(
            2, [](Array a) { return roll(a, 1, 0); }, u(in, in));
    CHECK(difference(u, 1) == "");
    CHECK(meter.peak_growth() < most_bytes);
}

TEST_CASE("a value that is larger than what it keeps is left pending") {
    if (delegated()) return;
    const Meter meter;
    std::vector<Array> tiled;
    for (int k = 0; k < 30; ++k) {
        const Array grid = evaluated(vg::full({grid_side, grid_side}, 1.0 * k));
        tiled.push_back(broadcast_to(grid, {8, grid_side, grid_side}) + 1);
    }
    CHECK(meter.peak_growth() <= 30 * grid_bytes);
    CHECK(tiled[29](7, 0, 0).item<int>() == 30);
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
