#include <cmath>
#include <functional>
#include <sstream>

#include "support.hpp"

TEST_SUITE_BEGIN("gradients");

namespace {

using namespace vgpu;
using Function = std::function<Array(Array)>;

const Shape shape{3, 4};
// No two are close, and none is near a kink of the functions below.
const std::vector<double> point{0.31, 0.74, 0.12, 0.58, 0.93, 0.26, 0.67, 0.45, 0.19, 0.86, 0.38, 0.53};

/// Weights that differ catch a gradient whose elements are in the wrong places.
Array weighted_sum(const Array& y) {
    std::vector<double> weights(y.size());
    for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = std::cos(static_cast<double>(k * k));
    return sum(y * array(weights, y.shape()).astype(y.dtype()));
}

/// Central differences in float64 on the CPU.
std::vector<double> slopes(const Function& f, const std::vector<double>& at) {
    const std::string device = default_device();
    set_default_device("cpu");
    constexpr double h = 1e-6;
    std::vector<double> result;
    for (std::size_t k = 0; k < at.size(); ++k) {
        const auto moved = [&](double distance) {
            std::vector<double> x = at;
            x[k] += distance;
            return weighted_sum(f(array(x, shape))).item<double>();
        };
        result.push_back((moved(h) - moved(-h)) / (2 * h));
    }
    set_default_device(device);
    return result;
}

void check_gradient(const char* text, const Function& f, const std::vector<double>& at = point) {
    INFO(std::string(text));
    const Array x = array(std::vector<float>(at.begin(), at.end()), shape);
    const Array gradient = value_and_grad([&](const Array& p) { return weighted_sum(f(p)); }, x).second;
    REQUIRE(gradient.shape() == shape);
    CHECK(gradient.dtype() == float32);
    const std::vector<double> actual = gradient.to_vector<double>();
    const std::vector<double> expected = slopes(f, at);
    for (std::size_t k = 0; k < at.size(); ++k)
        CHECK(actual[k] == doctest::Approx(expected[k]).epsilon(1e-4));
}

#define CHECK_GRADIENT(...) check_gradient(#__VA_ARGS__, [](Array x) -> Array { return __VA_ARGS__; })

Array diffused(Array u, const Array& rate) {
    const auto inner = slice(1, -1);
    u(slice(), inner) +=
        rate * (u(slice(), slice(2, {})) + u(slice(), slice(-2)) - 2 * sin(u(slice(), inner)));
    return u;
}

}  // namespace

TEST_CASE("functions of one operand") {
    CHECK_GRADIENT(stack({-x, abs(x - 0.5), sqrt(x), cbrt(x)}));
    CHECK_GRADIENT(stack({exp(x), exp2(x), expm1(x), erf(x)}));
    CHECK_GRADIENT(stack({log(x), log2(x), log10(x), log1p(x)}));
    CHECK_GRADIENT(stack({sin(x), cos(x), tan(x), asin(x)}));
    CHECK_GRADIENT(stack({acos(x), atan(x), sinh(x), cosh(x)}));
    CHECK_GRADIENT(stack({tanh(x), asinh(x), acosh(x + 1), atanh(x)}));
    CHECK_GRADIENT(x * (floor(3 * x) + ceil(x) + trunc(x) + round(x) + sign(x)));
    CHECK_GRADIENT(stack({relu(x - 0.5), sigmoid(x - 0.5), clip(x, 0.2, 0.7), x.astype(float64)}));
    CHECK_GRADIENT(sigmoid(x - 0.31) + logaddexp(x, x));
}

TEST_CASE("functions of two operands, with broadcasting") {
    CHECK_GRADIENT(stack({x + x(0), x - x(1, 1), x * x(slice(), slice(1)), x / flip(x)}));
    CHECK_GRADIENT(stack({pow(x, flip(x)), pow(x - 1, 3), pow(x, 1.7), pow(2, x)}));
    CHECK_GRADIENT(stack({maximum(x, flip(x)), minimum(x, flip(x)), hypot(x, x(0)), atan2(x, x(1))}));
    CHECK_GRADIENT(
        stack({(x + 2) % x(0, 1), fmod(-x - 2, x(0, 1)), copysign(x, x - 0.5), x * floor_divide(x, 0.4)}));
    CHECK_GRADIENT(where(x > 0.5, x * x, x(2, 2)));
}

TEST_CASE("views") {
    CHECK_GRADIENT(x(slice(1, {}), slice({}, {}, -2)));
    CHECK_GRADIENT(x(-1, newaxis, slice(1, 3)));
    CHECK_GRADIENT(reshape(transpose(x), {2, 6}));
    CHECK_GRADIENT(transpose(reshape(x, {2, 3, 2}), {1, 2, 0}));
    CHECK_GRADIENT(broadcast_to(x(slice(), newaxis, slice(2, 3)), {2, 3, 5, 2}));
    CHECK_GRADIENT(roll(x, {1, -1}, {0, 1}));
    CHECK_GRADIENT(pad(x, 1, Pad::constant, x(0, 0)));
    CHECK_GRADIENT(pad(x, 2, Pad::edge) + pad(x, 2, Pad::reflect) * pad(x, 2, Pad::wrap));
    CHECK_GRADIENT(pad(x(0), 9, Pad::symmetric));
    CHECK_GRADIENT(concatenate({x, x(slice(1)), x(slice(0)), x, -x}));
    CHECK_GRADIENT(tile(x, {2, 1}) + repeat(x, 2, 0));
    CHECK_GRADIENT(diag(diagonal(x, 1), -1) + triu(x(0)));
    CHECK_GRADIENT(sliding_window_view(x, {2, 2}));
}

TEST_CASE("assignments") {
    CHECK_GRADIENT((x(slice(1, {})) = x(slice(-1)) * x(0, 0), x));
    CHECK_GRADIENT((x(1, slice({}, {}, -2)) *= x(0, slice(2)), x));
    CHECK_GRADIENT((x(x > 0.5) *= x(0, 0), x));
    CHECK_GRADIENT((x(x > 0.5) = square(x(x < 0.5)), x));
    CHECK_GRADIENT((x(array({2, 0, 2})) = square(x), x));
}

TEST_CASE("gathers and scatters") {
    CHECK_GRADIENT(x(array({2, -1, 0}), array({1, 1, 3})));
    CHECK_GRADIENT(scatter_add(x, array({1, 1, 0}), square(x)));
    CHECK_GRADIENT(sort(x, 0) + median(x));
    CHECK_GRADIENT(bincount(array({0, 2, 2, 1}), x(1)));
    CHECK_GRADIENT(interp(x(0), array({0.2F, 0.5F, 0.7F}) + x(2, 0) / 10, x(1, slice(3))));
}

TEST_CASE("reductions and scans") {
    CHECK_GRADIENT(sum(x, 0) * mean(x, 1, keepdims));
    CHECK_GRADIENT(var(x, 0) + stddev(x) + norm(x, {}, 0) + norm(x, 3, 0));
    CHECK_GRADIENT(max(x, 0) + min(x));
    CHECK_GRADIENT(softmax(x, 0) + log_softmax(x) + logsumexp(x, 0));
    CHECK_GRADIENT(cumsum(x, 1));

    const std::vector<double> with_zeros{0.5, 0.7, 0.2, 0.9, 0.3, 0, 0.6, 0.4, 0.8, 0, 0.1, 0};
    check_gradient(
        "prod", [](const Array& x) { return prod(x, 1); }, with_zeros);
    check_gradient(
        "cumprod", [](const Array& x) { return cumprod(x, 1); }, with_zeros);
    check_gradient(
        "pow", [](const Array& x) { return pow(x, arange(4)); }, with_zeros);
}

TEST_CASE("products") {
    CHECK_GRADIENT(matmul(x, transpose(square(x))));
    CHECK_GRADIENT(matmul(reshape(x, {2, 2, 3}), x));
    CHECK_GRADIENT(matmul(x, reshape(tile(x, {2, 1}), {2, 4, 3})));
    CHECK_GRADIENT(matmul(x, x(0)) * dot(x(1), x(2)));
    CHECK_GRADIENT(convolve2d(x, x(slice(2), slice(2)), Convolve::same));
}

TEST_CASE("loops") {
    CHECK_GRADIENT(diffused(diffused(x, x(0, 0)), x(1, 1)));
    CHECK_GRADIENT(iterate(
        3, [&](Array u) { return diffused(u, x(0, 0) / 2); }, x));
    CHECK_GRADIENT(iterate_indexed(
        3, [&](const Array& k, Array u) { return sin(u) + x(k); }, zeros_like(x(0))));
    CHECK_GRADIENT(iterate(
        2,
        [&](Array u) {
            return x * iterate(
                           2, [](Array v) { return cos(v); }, u);
        },
        ones_like(x)));
}

TEST_CASE("a gradient has a gradient") {
    CHECK_GRADIENT(value_and_grad([](const Array& p) { return sum(sin(p) * p(0)); }, x).second);
}

TEST_CASE("evaluating, printing and moving inside the function change nothing") {
    check_gradient("read", [](const Array& x) {
        const Array y = exp(x);
        eval(y);
        std::ostringstream() << y * x;
        return sin((y * x).to("cpu")).to(x.device());
    });
}

TEST_CASE("each parameter has its own gradient") {
    const Array a = array({2.F});
    const auto f = [&](const std::vector<Array>& p) {
        return p[0] * p[0] + 3 * p[1] + a * stop_gradient(p[1]);
    };
    const auto [value, grads] = value_and_grad(f, {a, a, ones({2})});
    CHECK(values(value) == Values{14});
    CHECK(values(concatenate(grads)) == Values{4, 3, 0, 0});
}

TEST_CASE("linear steps keep no values for their gradient") {
    constexpr int n = 10000;
    const auto f = [](Array u) {
        const auto before = stats().bytes_in_use;
        for (int step = 0; step < 20; ++step) {
            u = (u + 3 * roll(u, 1)) / 4;
            eval(u);
        }
        CHECK(stats().bytes_in_use - before < 3 * n * sizeof(float));
        return sum(u);
    };
    CHECK(allclose(value_and_grad(f, linspace(0, 1, n)).second, 1));
}

TEST_CASE("ties share a gradient") {
    CHECK(values(value_and_grad([](const Array& x) { return max(x); }, array({3.F, 1.F, 3.F})).second) ==
          Values{0.5, 0, 0.5});
}

TEST_CASE("a loop may take gradients, and stop them") {
    const auto descend = [](Array x) {
        return x - value_and_grad([](const Array& p) { return sum(p * p) / 4; }, x).second;
    };
    CHECK(values(iterate(3, descend, array({8.F, -16.F}))) == Values{1, -2});

    const auto looped = [](const Array& x) {
        return iterate(
            2, [](Array u) { return u * stop_gradient(u); }, x);
    };
    CHECK(values(value_and_grad(looped, array(2.F)).second) == Values{8});
}

TEST_CASE("an index that is out of range in a loop spoils the gradient") {
    const auto f = [](const Array& x) {
        return iterate_indexed(
            3, [&](const Array& k, Array u) { return u * x(k); }, array(1.F));
    };
    const auto [value, gradient] = value_and_grad(f, array({2.F, 3.F}));
    CHECK_THROWS_AS(values(value), Error);
    CHECK_THROWS_AS(values(gradient), Error);
}

TEST_CASE("mistakes") {
    const auto same = [](const Array& x) { return x; };
    CHECK_ERROR(value_and_grad(same, ones({2})),
                "value_and_grad: the function must give one float, but it gives float32 (2,)");
    CHECK_ERROR(value_and_grad(same, array(1)),
                "value_and_grad: parameter 0 must be a float array, but its type is int32");
    CHECK(values(value_and_grad(same, array(5.F)).second) == Values{1});
}
