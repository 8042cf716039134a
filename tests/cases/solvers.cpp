// What real solvers add to a stencil must not stop its tiles. tests/property compares such loops with a
// reference of its own; these check the strategy, and compare it with single steps.

#include <functional>

#include "support.hpp"

namespace {

using Fields = std::vector<Array>;
/// Takes the step's number as a subscript.
using NumberedStep = std::function<Fields(const vg::Subscript&, Fields)>;

constexpr int rows = 45;
constexpr int columns = 52;
constexpr int step_count = 7;
const auto everywhere = slice();
const auto within = slice(1, -1);

Array scattered(const vg::Shape& shape, int seed = 1) {
    return evaluated(vg::random::Generator(seed).uniform(shape));
}

Array smoothed(const Array& u) {
    return 0.2 * (u + roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1));
}

/// Makes the rest of a test case run with tiles forced, unless the device has too few bindings for most.
bool left_to_forced_tiles() {
    if (in_child()) return false;
    if (environment("VGPU_LIMITS").empty()) rerun_in_child({"VGPU_TILES=always"});
    return true;
}

/// Gives the plan of `iterate`, after checking that it and a plain loop give what single steps do.
std::string checked_plan(const NumberedStep& step, const Fields& start) {
    Fields single = start;
    Fields plain = start;
    for (int k = 0; k < step_count; ++k) {
        vg::eval(single = step(k, single));
        plain = step(k, plain);
    }
    const Fields traced = vg::iterate_indexed(
        step_count, [&](const Array& t, const Fields& s) { return step(t, s); }, start);
    for (const Fields& fused : {plain, traced}) {
        vg::eval(fused);
        for (std::size_t k = 0; k < start.size(); ++k)
            CHECK(difference(fused[k], values_of(single[k]), {2e-5, 2e-5}) == "");
    }
    return vg::explain(traced[0]);
}

void check_streams(const NumberedStep& step, const Fields& start) {
    const std::string plan = checked_plan(step, start);
    CHECK_MESSAGE(mentions(plan, "steps per launch"), plan);
    CHECK_MESSAGE(mentions(plan, "streaming tile"), plan);
}

}  // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("a short axis is a set of planes" * slow) {
    if (left_to_forced_tiles()) return;
    const Array back = vg::array(std::vector{0, 2, 1});
    const Array solid = scattered({rows, columns}, 2) < 0.1;
    const Array weights = vg::reshape(stored({0.5, 0.25, 0.25}), {3, 1, 1});
    check_streams(
        [&](const auto& /*t*/, Fields s) {
            const Array f = where(solid, s[0](back), 0.3 * s[0] + 0.7 * weights * sum(s[0], 0));
            s[0] = vg::stack({f(0), roll(f(1), 1, 0), roll(f(2), -1, 1)});
            s[0](1, 0) = 0.5;
            s[0](back, everywhere, -1) = s[0](everywhere, everywhere, -2);
            return s;
        },
        {scattered({3, rows, columns})});

    const Array mixing = vg::reshape(stored({0.8, 0.1, 0.1, 0.1, 0.8, 0.1, 0.1, 0.1, 0.8}), {3, 3});
    check_streams([&](const auto& /*t*/, const Fields& s) { return Fields{matmul(smoothed(s[0]), mixing)}; },
                  {scattered({rows, columns, 3})});
}

TEST_CASE("sources, receivers, a clock and totals ride in the tiles" * slow) {
    if (left_to_forced_tiles()) return;
    const Array wavelet = scattered({step_count});
    const Array shots = scattered({step_count, 4});
    const Array down = vg::array(std::vector{3, 44, 20, 3});
    const Array along = vg::array(std::vector{0, 51, 30, 0});
    const Array zero = stored({0})(0);
    check_streams(
        [&](const auto& t, Fields s) {
            Array& u = s[0];
            u = smoothed(u);
            u(7, 9) += wavelet(t);
            u(down, along) += shots(t);
            s[1] += 0.1;
            u(0) = sin(s[1]);
            s[2](t) = u(down, along);
            s[3](t) = u(5, slice(0, 8, 2));
            s[4] += mean(u * u);
            s[5] = maximum(s[5], max(u(within, within)));
            return s;
        },
        {scattered({rows, columns}), zero, vg::zeros({step_count, 4}), vg::zeros({step_count, 4}), zero,
         zero});
}

TEST_CASE("totals in tiles keep their digits, over many rows and many steps" * slow) {
    if (left_to_forced_tiles()) return;
    const auto totals = [](int steps, const vg::Shape& shape) {
        const auto step = [](const Array& u, const Array& /*total*/, const Array& /*double_total*/) {
            const Array next = roll(u, 1, -1);
            return std::tuple{next, sum(next), sum(2 * next)};
        };
        const auto [u, total, double_total] =
            vg::iterate(steps, step, vg::full(shape, 0.1), vg::zeros({}), vg::zeros({}));
        vg::eval(total, double_total);
        CHECK(total.item<double>() == near(static_cast<double>(u.size()) * 0.1, 2e-6));
        CHECK(double_total.item<double>() == near(static_cast<double>(u.size()) * 0.2, 2e-6));
    };
    totals(4, {3000, 200});
    totals(5000, {100});
}

TEST_CASE("red-black sweeps and masks are tiled" * slow) {
    if (left_to_forced_tiles()) return;
    const Array wall = evaluated(scattered({rows, columns}, 2) < 0.2);
    check_streams(
        [&](const auto& /*t*/, Fields s) {
            Array& u = s[0];
            for (const int k : {1, 2}) {
                const auto own = slice(k, -1, 2);
                u(own, own) = 0.5 * (u(slice(k - 1, -2, 2), own) + u(own, slice(k + 1, {}, 2)));
            }
            u(wall) = 0.25;
            u(u > 0.9) *= 0.5;
            return s;
        },
        {scattered({rows, columns})});
}

TEST_CASE("what a constant mask selects, and a scatter_add of sources, are tiled" * slow) {
    if (left_to_forced_tiles()) return;
    const Array solid = evaluated(scattered({rows, columns}, 2) < 0.2);
    const Array back = vg::array(std::vector{0, 2, 1});
    check_streams(
        [&](const auto& /*t*/, Fields s) {
            Array f = 0.3 * s[0] + 0.2 * sum(s[0], 0);
            for (int k = 0; k < 3; ++k) f(k, solid) = s[0](2 - k, solid);
            f(everywhere, solid) += 0.1 * s[0](back)(everywhere, solid);
            return Fields{vg::stack({f(0), roll(f(1), 1, 0), roll(f(2), -1, 1)})};
        },
        {scattered({3, rows, columns})});

    const Array places = vg::array(std::vector{5, 700, 2001});
    const Array shots = scattered({step_count, 3});
    check_streams(
        [&](const auto& t, const Fields& s) {
            return Fields{reshape(scatter_add(flatten(smoothed(s[0])), places, shots(t)), {rows, columns})};
        },
        {scattered({rows, columns})});
}

TEST_CASE("narrow and wide cells are tiled" * slow) {
    if (left_to_forced_tiles()) return;
    for (const vg::DType type : {vg::uint8, vg::int16, vg::int64, vg::float64}) {
        for (const int width : {columns, columns + 1}) {
            check_streams([](const auto& /*t*/,
                             const Fields& s) { return Fields{s[0] + roll(s[0], 1, 0) + roll(s[0], -1, 1)}; },
                          {evaluated((100 * scattered({rows, width})).astype(type))});
        }
    }
}

TEST_CASE("more fields than the device has bindings are stacked" * slow) {
    if (left_to_forced_tiles()) return;
    Fields start;
    for (int k = 0; k < 9; ++k) start.push_back(scattered({rows + k % 2, columns}, k));
    check_streams(
        [](const auto& /*t*/, Fields s) {
            for (int k = 0; k < 9; ++k)
                s[k](slice(1, rows)) = 0.5 * (s[k](slice(1, rows)) + s[(k + 2) % 9](slice(0, rows - 1)));
            return s;
        },
        start);
}

TEST_CASE("a draw in a tiled loop differs from step to step, and not from tile to tile" * slow) {
    if (left_to_forced_tiles()) return;
    const auto walk = [](int shift) {
        vg::random::Generator rng(5);
        return vg::iterate(
            16,
            [&](const Array& u) {
                return roll(u, shift, 0) + rng.uniform({rows, columns});
            },
            vg::zeros({rows, columns}));
    };
    const Array moved = evaluated(walk(1));
    CHECK(mentions(vg::explain(moved), "streaming tile"));
    // Each column gets the same draws whether it moves or not.
    CHECK(difference(sum(moved, 0), values_of(sum(walk(0), 0)), {1e-5}) == "");
    CHECK(vg::var(moved).item<float>() == near(16.0 / 12, 0.15));
}

TEST_CASE("a CFL limit comes from the kernel that writes the state" * slow) {
    if (left_to_forced_tiles()) return;
    const auto step = [](const auto& /*t*/, const Fields& s) {
        const Array padded = pad(s[0], 2, vg::Pad::edge);
        const Array jump = padded(slice(1, {})) - padded(slice(0, -1));
        const Array slope = minimum(jump(slice(1, {})), jump(slice(0, -1)));
        const Array dt = 0.1 / max(abs(s[0]));
        return Fields{s[0] + dt * (slope(slice(2, {})) - slope(slice(0, -2)))(everywhere, slice(2, -2)),
                      s[1] + dt};
    };
    const Fields start{scattered({rows, columns}), stored({0})(0)};
    CHECK(mentions(checked_plan(step, start), "since the reduce of shape () needs the whole array"));
    const auto dispatches = [&](int steps) {
        const Meter meter;
        vg::eval(vg::iterate(
            steps, [&](const Fields& s) { return step(0, s); }, start));
        return meter.dispatches();
    };
    // On the CPU a second kernel combines the tiles' totals. A longer loop would be a sequence.
    CHECK(dispatches(15) - dispatches(5) == (on_gl() ? 1 : 2) * 10);
}

TEST_CASE("the stages of one step are one pass outside a loop too" * slow) {
    if (left_to_forced_tiles()) return;
    const Array start = scattered({rows, columns});
    Array stepwise = start;
    for (int k = 0; k < 3; ++k) vg::eval(stepwise = smoothed(exp(-stepwise)));
    const Meter meter;
    const Array at_once = evaluated(smoothed(exp(-smoothed(exp(-smoothed(exp(-start)))))));
    CHECK(meter.dispatches() == 1);
    CHECK(difference(at_once, values_of(stepwise), {1e-5}) == "");
}

TEST_CASE("each level of a multigrid cycle is one pass down and one up" * slow) {
    if (left_to_forced_tiles()) return;
    const auto even = slice({}, {}, 2);
    const std::function<Array(Array, const Array&, bool)> cycle = [&](Array u, const Array& f,
                                                                      bool stepwise) {
        const auto smooth = [&] {
            for (const int k : {1, 2}) {
                const auto own = slice(k, -1, 2);
                u(own, own) = 0.3 * (u(slice(k - 1, -2, 2), own) + u(own, slice(k + 1, {}, 2)) + f(own, own));
                if (stepwise) vg::eval(u);
            }
        };
        smooth();
        if (u.shape()[0] <= 5) return u;
        const Array coarse = (f - u)(even, even);
        u(even, even) += cycle(vg::zeros(coarse.shape()), coarse, stepwise);
        smooth();
        return u;
    };
    const Array f = scattered({33, 33});
    const Values expected = values_of(cycle(f, f, true));
    const Meter meter;
    CHECK(difference(cycle(f, f, false), expected, {1e-5}) == "");
    CHECK(meter.dispatches() <= 2 * 4);
}

TEST_CASE("a solver takes at most its constants and three times its state" * slow) {
    if (delegated()) return;
    const Array solid = evaluated(scattered({512, 512}, 2) < 0.1);
    const Array back = vg::array(std::vector{0, 2, 1, 4, 3});
    const auto step = [&](const Array& f) {
        const Array rho = sum(f, 0);
        Array next = where(solid, f(back), 0.3 * f + 0.14 * rho);
        for (int k = 1; k < 5; ++k) next(k) = roll(next(k), k % 2 == 0 ? 1 : -1, k / 3);
        next(everywhere, everywhere, -1) = next(everywhere, everywhere, -2);
        return next;
    };
    const Meter meter;
    Array f = scattered({5, 512, 512});
    vg::eval(f = vg::iterate(12, step, f));
    for (int k = 0; k < 12; ++k) f = step(f);
    vg::eval(f);
    CHECK(meter.peak_growth() <= 3 * f.size() * 4);
}

TEST_CASE("a long plain loop on a large grid needs hardly more kernels than iterate" * slow) {
    if (delegated()) return;
    const auto step = [](const Array& u) {
        const Array k1 = smoothed(u) - u;
        const Array middle = u + 0.1 * k1;
        return u + 0.2 * (smoothed(middle) - middle);
    };
    const Array start = scattered({1024, 1024});
    const Meter of_iterate;
    const Array traced = evaluated(vg::iterate(300, step, start));
    const std::int64_t kernels = of_iterate.new_kernels();
    const Meter of_for;
    Array plain = start;
    for (int k = 0; k < 300; ++k) plain = step(plain);
    vg::eval(plain);
    CHECK(of_for.new_kernels() <= 2 * kernels);
    CHECK(max(abs(plain - traced)).item<float>() < 1e-5);
}

TEST_CASE("a plain loop over many grids with assigned borders does not pile up") {
    constexpr int grids = 32;
    constexpr int steps = 80;
    const auto step = [](const Fields& s) {
        Fields next;
        for (int k = 0; k < grids; ++k) {
            next.push_back(s[k] + 0.25 * (s[(k + 1) % grids] - s[k]));
            next.back()(0) = 2;
        }
        return next;
    };
    Fields s(grids, evaluated(vg::ones({2, 8})));
    const Meter meter;
    for (int t = 0; t < steps; ++t) s = step(s);
    CHECK(meter.dispatches() > 0);
    CHECK(difference(sum(vg::stack(s)), 24 * grids) == "");
}

TEST_CASE("a plain loop with a clock and a source is rolled from its first steps on" * slow) {
    if (delegated()) return;
    const Array wavelet = scattered({400});
    const Meter meter;
    Fields s{scattered({1024, 1024}), stored({0})(0)};
    for (int t = 0; t < 400; ++t) {
        const Array dt = 0.1 / max(s[0]);
        s = Fields{s[0] + dt * (smoothed(s[0]) - s[0]), s[1] + dt};
        s[0](7, 9) = 1 + wavelet(t) / 8;
        if (t != 9) continue;
        vg::eval(s);
        CHECK(mentions(vg::explain(s[0]), "a loop of"));
    }
    vg::eval(s);
    CHECK(s[1].item<double>() == near(40 / 1.0625, 0.01));
    CHECK(meter.peak_growth() <= 3 * s[0].size() * 4);
}

TEST_CASE("explain blames what keeps a loop with receivers from tiles, and not the receivers") {
    const auto step = [](const Array& t, Fields s) {
        s[0] = flip(smoothed(s[0]), 0);
        s[1](t) = s[0](3, slice(0, 4));
        return s;
    };
    const std::string plan =
        vg::explain(vg::iterate_indexed(40, step, Fields{vg::ones({300, 300}), vg::zeros({40, 4})})[0]);
    CHECK_MESSAGE(mentions(plan, "no near neighbours"), plan);
}

TEST_CASE("the tuner's other tiles give the same bits, and a second run compiles none" * slow *
          doctest::skip(!on_gl())) {
    if (!in_child()) {
        const vg::test::ScratchFolder cache;
        for (const std::string run : {"RUN=first", "RUN=second"})
            rerun_in_child({"VGPU_TILES=always", "VGPU_TUNE=on", cache_in(cache), run});
        return;
    }
    const Array start = scattered({90, 140});
    const auto solve = [&] {
        return values_of(vg::iterate(
            60, [](const Array& u) { return 0.3 * roll(u, 1, 0) + 0.7 * roll(u, -1, 1); }, start));
    };
    const Meter meter;
    const Values first = solve();
    for (int run = 0; run < 40; ++run) CHECK(difference(solve(), first) == "");
    // The copy of the start, the planned tiles, and rivals.
    CHECK((environment("RUN") == "first" ? meter.new_kernels() > 3 : meter.new_kernels() <= 3));
    CHECK((environment("RUN") == "first" || vg::stats().compiles == 0));
}

TEST_CASE("equal products cancel in tiles") {
    if (left_to_forced_tiles()) return;
    const Array third = evaluated(vg::full({rows, columns}, 1.0 / 3));
    const auto step = [&](const Array& u) {
        const Array x = third + u;
        return roll(u, 1, 1) + (roll(0.7 * x, 1, 0) - 0.7 * x) + (0.3 * x - 0.3 * x) +
               (0.3 * third - 0.3 * third);
    };
    CHECK(difference(vg::iterate(4, step, vg::zeros({rows, columns})), 0) == "");
}

TEST_CASE("a scalar that was the same in every step of a plain loop may start to change") {
    for (const int changing_from : {100, 100, 12, 5, 0, 100}) {
        Array u = stored({1, 2, 3});
        double added = 0;
        for (int step = 0; step < 20; ++step) {
            const double amount = step < changing_from ? 2 : step;
            u(slice(0, 2)) += amount;
            added += amount;
        }
        CHECK(difference(u, {1 + added, 2 + added, 3}) == "");
    }
}

TEST_CASE("a short list of indices picks and assigns planes as it does any elements") {
    const Array order = vg::array(std::vector{2, -3, 2});
    const Array unknown = evaluated(order + 0);
    Array picked = scattered({2, 3, 200, 170});
    Array gathered = picked;
    CHECK(difference(picked(everywhere, order), values_of(picked(everywhere, unknown))) == "");
    CHECK(picked(everywhere, order, everywhere, 4).shape() == vg::Shape{3, 2, 200});
    CHECK(difference(picked(everywhere, order, everywhere, 4),
                     values_of(picked(everywhere, unknown, everywhere, 4))) == "");
    const Array values = scattered({3, 170}, 2);
    picked(1, order, 7) += values;
    gathered(1, unknown, 7) += values;
    CHECK(difference(picked, values_of(gathered)) == "");
    CHECK_THROWS_WITH(picked(0, vg::array(std::vector{0, 3})),
                      doctest::Contains("3 is out of range for axis 1"));
}

TEST_SUITE_END();
