// Whole programs, with the answers that NumPy gives in float32.

#include "programs.hpp"

#include <numbers>
#include <tuple>

namespace {

doctest::Approx numpy(double answer) { return near(answer, 1e-4); }

void check_heat(const Array& u) {
    CHECK(vg::max(u).item<float>() == numpy(99.99935));
    CHECK(vg::sum(u).item<float>() == numpy(102399.95));
    CHECK(u(16, 16).item<float>() == numpy(31.07403));
    CHECK(u(10, 32).item<float>() == numpy(5.561273));
}

Array wave(int rows, int columns, double k) {
    return vg::reshape(vg::sin(vg::arange(rows * columns) * k), {rows, columns});
}

}  // namespace

TEST_CASE("heat spreads from a hot patch") {
    Array u = hot_plate();
    SUBCASE("in a plain loop") {
        for (int step = 0; step < 30; ++step) heat_step(u);
    }
    SUBCASE("evaluated at every step") {
        for (int step = 0; step < 30; ++step) {
            heat_step(u);
            vg::eval(u);
        }
    }
    SUBCASE("with iterate") {
        const auto body = [](Array v) {
            heat_step(v);
            return v;
        };
        u = vg::iterate(30, body, u);
    }
    check_heat(u);
}

TEST_CASE("von Mises stress") {
    const Array v = PlaneStress(100).von_mises();
    CHECK(vg::max(v).item<float>() == numpy(167.55596));
    CHECK(vg::mean(v).item<float>() == numpy(56.14610));
    CHECK(v(10, 80).item<float>() == numpy(75.12342));
}

TEST_CASE("a swarm of pendulums") {
    Array t1 = vg::full({100}, std::numbers::pi / 2);
    const Array t2 = t1 + vg::linspace(0, 0.001, 100);
    Array w = vg::zeros({100});
    const auto swing = [&](Array angle, Array speed) {
        speed += -(2 * vg::sin(angle) + vg::sin(t2)) / (2 - vg::pow(vg::cos(angle - t2), 2)) * 0.015;
        angle += speed * 0.015;
        return std::tuple{angle, speed};
    };
    SUBCASE("in a plain loop") {
        for (int step = 0; step < 50; ++step) std::tie(t1, w) = swing(t1, w);
    }
    SUBCASE("with iterate") { std::tie(t1, w) = vg::iterate(50, swing, t1, w); }
    CHECK(t1(0).item<float>() == numpy(0.753367));
    CHECK(t1(-1).item<float>() == numpy(0.753533));
    CHECK(w(0).item<float>() == numpy(-1.966813));
}

TEST_CASE("a two-layer network") {
    const Array hidden = vg::relu(vg::matmul(wave(32, 784, 0.25), 0.5 * wave(784, 64, 0.5)));
    const Array p = vg::softmax(vg::matmul(hidden, wave(64, 10, 0.75)), -1);
    CHECK(p(0, 0).item<float>() == numpy(0.0946669));
    CHECK(p(31, 9).item<float>() == numpy(0.0652599));
    CHECK(vg::max(p).item<float>() == numpy(0.316331));
}

TEST_CASE("conjugate gradients keep their scalars on the device") {
    // 4 x[i] - x[i - 1] - x[i + 1], which is well conditioned at any size.
    const auto apply = [](const Array& x) {
        const Array padded = vg::pad(x, 1);
        return 4 * x - padded(slice(0, -2)) - padded(slice(2, {}));
    };
    const Values solution = repeated({1, -2, 3, 0.5, 7}, 2001);
    Array r = evaluated(apply(stored(solution)));
    Array x = vg::zeros_like(r);
    Array p = r;
    Array residual = vg::dot(r, r);
    const auto step = [&] {
        const Array q = apply(p);
        const Array length = residual / vg::dot(p, q);
        x += length * p;
        r -= length * q;
        const Array next = vg::dot(r, r);
        p = r + next / residual * p;
        residual = next;
    };
    for (int k = 0; k < 14; ++k) {
        const Meter meter;
        step();
        CHECK(meter.dispatches() == 0);  // Reading a scalar back would have run something.
        vg::eval(x, r, p, residual);
        if (k >= 3) CHECK(meter.new_kernels() == 0);
    }
    CHECK(difference(x, solution, {.absolute = 1e-5}) == "");
}

TEST_CASE("the GLSL of an array is there on every device, and evaluates nothing") {
    const Array v = PlaneStress(100).von_mises();
    const Meter meter;
    const std::string pending = vg::glsl(v);
    CHECK(meter.dispatches() == 0);
    CHECK(pending.starts_with("#version"));
    CHECK(pending.find("void main()") != std::string::npos);
    CHECK(pending.find("sqrt") != std::string::npos);
    vg::eval(v);
    CHECK(vg::glsl(v) == pending);
}
