// Gradients at awkward points, and through work on other threads.

#include <cmath>
#include <functional>
#include <future>

#include "support.hpp"

TEST_SUITE_BEGIN("gradients");

namespace {

using Objective = std::function<Array(Array)>;

Array slope_of(const Objective& f, const Array& x) { return vg::value_and_grad(f, x).second; }

Array hessian_row(const Objective& f, const Array& x, int row) {
    return slope_of([&](const Array& at) { return slope_of(f, at)(row); }, x);
}

Array floats(std::initializer_list<float> elements) { return vg::array(elements); }

bool is_near(const Array& a, std::initializer_list<float> expected, double tolerance = 1e-6) {
    return vg::allclose(a, floats(expected), tolerance, 0);
}

}  // namespace

TEST_CASE("second derivatives hold at ties and zeros, where the function is smooth") {
    CHECK(is_near(hessian_row([](Array x) { return logaddexp(x(0), 0); }, floats({0}), 0), {0.25}));
    CHECK(is_near(hessian_row([](Array x) { return logaddexp(x(0), x(1)); }, floats({2, 2}), 0),
                  {0.25, -0.25}));
    const Objective product = [](Array x) { return prod(x); };
    CHECK(values(hessian_row(product, floats({0, 2, 3}), 1)) == Values{3, 0, 0});
    CHECK(values(hessian_row(product, floats({0, 0, 3}), 0)) == Values{0, 3, 0});
    const Objective products = [](Array x) { return sum(cumprod(x)); };
    CHECK(values(hessian_row(products, floats({0, 0, 3}), 0)) == Values{0, 4, 0});
    CHECK(values(hessian_row(products, floats({2, 0, 3}), 2)) == Values{0, 2, 0});
    const Objective power = [](Array x) { return pow(x(0), x(1)); };
    CHECK(is_near(hessian_row(power, floats({2, 0}), 0), {0, 0.5}));
    CHECK(is_near(hessian_row(power, floats({2, 0}), 1)(0), {0.5}));
    CHECK(slope_of(power, floats({0, 0}))(0).item<float>() == 0);
}

TEST_CASE("a slope that its type can hold neither overflows nor vanishes on the way") {
    CHECK(is_near(slope_of([](Array x) { return prod(x); }, floats({1e-25F, 1e-25F})), {1e-25F, 1e-25F}));
    CHECK(
        is_near(slope_of([](Array x) { return cumprod(x)(1); }, floats({1e-25F, 1e-25F})), {1e-25F, 1e-25F}));
    const Objective angle = [](Array x) { return atan2(x(0), x(1)); };
    const Array halves = floats({300, 300}).astype(vg::float16);
    CHECK(is_near(slope_of(angle, halves), {1 / 600.F, -1 / 600.F}, 1e-3));
    CHECK(is_near(slope_of([](Array x) { return atan(x(0)) * 100; }, halves), {100 / 90001.F, 0}, 1e-3));
    CHECK(is_near(slope_of(angle, floats({1e25F, 1e25F})), {5e-26F, -5e-26F}));
    CHECK(is_near(slope_of(angle, floats({1e-25F, 1e-25F})), {5e24F, -5e24F}));
    CHECK(is_near(slope_of([](Array x) { return hypot(x(0), x(1)) * 1e-25; }, floats({3e-25F, 4e-25F})),
                  {6e-26F, 8e-26F}));
}

TEST_CASE("elements that the objective leaves out put no NaN into a gradient") {
    const Array a = floats({NAN, 1, 3});
    const auto by_k = [](const Objective& f) { return slope_of(f, vg::array(2.F)).item<float>(); };
    const auto scaled = [&](Array k) {
        Array b = a;
        b(~isnan(b)) *= k;
        return b;
    };
    CHECK(by_k([&](Array k) { return nansum(scaled(k)); }) == 4);
    CHECK(by_k([&](Array k) { return scaled(k)(1); }) == 1);
    CHECK(by_k([&](Array k) { return nanmean(a * k); }) == 2);
    CHECK(by_k([&](Array k) { return nanmax(a * k); }) == 3);
    CHECK(by_k([&](Array k) { return sum(fmax(a * k, 0)); }) == 4);
    CHECK(by_k([&](Array k) { return sum((a * k)(~isnan(a))); }) == 4);
    CHECK(by_k([&](Array k) { return sum((a * k)(slice(1, {}))); }) == 4);
    CHECK(std::isnan(by_k([&](Array k) { return sum(a * k); })));

    const Array x = floats({0, 4, 0});
    CHECK(values(slope_of([](Array p) { return sum(where(p > 0, sqrt(p), 0)); }, x)) == Values{0, 0.25, 0});
    const Objective without_ends = [](Array p) {
        Array inverse = 1 / p;
        inverse(0) = 0;
        inverse(-1) = 0;
        return sum(inverse);
    };
    CHECK(values(slope_of(without_ends, x)) == Values{0, -0.0625, 0});
    const Objective far_outside = [](Array p) {
        return sum(interp(floats({INFINITY, 0.5}), floats({0, 1, 2}), p));
    };
    CHECK(values(slope_of(far_outside, x)) == Values{0.5, 0.5, 1});
}

TEST_CASE("a gradient passes through the work of other threads") {
    const Objective split = [](Array x) {
        auto squares = std::async(std::launch::async, [&] { return sum(x * x); });
        const Array linear = sum(3 * x);
        return squares.get() + linear;
    };
    CHECK(values(slope_of(split, floats({1, 2}))) == Values{5, 7});
    CHECK(values(hessian_row(split, floats({1, 2}), 1)) == Values{0, 2});

    // The parameter reaches the inner loop's state only in the second step of the outer one.
    const Objective nested_loops = [](Array k) {
        const auto doubled = [](Array y) { return 2 * y; };
        const auto outer = [&](Array u) { return vg::iterate(2, doubled, u) + k; };
        return sum(
            std::async(std::launch::async, [&] { return vg::iterate(3, outer, vg::zeros({1})); }).get());
    };
    CHECK(values(slope_of(nested_loops, floats({1}))) == Values{21});
}

TEST_CASE("threads take gradients side by side") {
    std::vector<std::future<Values>> slopes;
    for (int k = 1; k <= 4; ++k) {
        const auto grown = [k](Array x) {
            return sum(vg::iterate(
                20, [&](Array y) { return y + k * x; }, x));
        };
        slopes.push_back(
            std::async(std::launch::async, [grown] { return values(slope_of(grown, floats({1}))); }));
    }
    for (int k = 1; k <= 4; ++k) CHECK(slopes[k - 1].get() == Values{1.0 + 20 * k});
}

TEST_SUITE_END();
