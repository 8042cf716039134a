#include <cmath>

#include "support.hpp"

TEST_SUITE_BEGIN("iterate");

TEST_CASE("the body is called once, and the state may be an array, several, or a vector") {
    int calls = 0;
    const auto doubled = [&](Array u) {
        ++calls;
        return u * 2;
    };
    CHECK(values(vg::iterate(10, doubled, vg::array({1, 3}))) == Values{1024, 3072});
    CHECK(calls == 1);
    CHECK(values(vg::iterate(0, doubled, vg::array({1, 3}))) == Values{1, 3});

    Array a = vg::array(0);
    Array b = vg::array(1);
    std::tie(a, b) = vg::iterate(
        10,
        [](Array x, Array y) {
            return std::tuple{y, x + y};
        },
        a, b);
    CHECK(values(a) == Values{55});
    CHECK(values(b) == Values{89});

    const auto rotated = [](const std::vector<Array>& s) { return std::vector{s[1], s[2], s[0]}; };
    CHECK(values(vg::stack(vg::iterate(4, rotated, std::vector{a, b, a - b}))) == Values{89, -34, 55});
}

TEST_CASE("the step number indexes arrays") {
    const Array table = vg::array({3, 1, 4, 1, 5});
    const auto body = [&](const Array& step, Array total, Array history) {
        total += table(step);
        history(step) = total;
        return std::tuple{total, history};
    };
    const auto [total, history] = vg::iterate_indexed(5, body, vg::array(0), vg::zeros_like(table));
    CHECK(values(history) == Values{3, 4, 8, 9, 14});
    CHECK(values(total) == Values{14});
}

TEST_CASE("an index that is out of range on any step throws") {
    const Array table = vg::array({3, 1, 4});
    const auto body = [&](const Array& step, Array total) { return total + table(3 - step); };
    CHECK_THROWS_AS(values(vg::iterate_indexed(3, body, vg::array(0))), vg::Error);
    const Array bad = table(computed({7}));
    CHECK_THROWS_AS(values(vg::iterate(
                        2, [](Array u) { return u + 1; }, bad)),
                    vg::Error);
    CHECK_THROWS_AS(values(vg::iterate(
                        2, [&](Array u) { return u + bad; }, table)),
                    vg::Error);
}

TEST_CASE("loops nest") {
    const auto outer = [](const Array& i, Array total) {
        return vg::iterate_indexed(
            3, [&](const Array& j, Array t) { return t + 10 * i + j; }, total);
    };
    CHECK(values(vg::iterate_indexed(4, outer, vg::array(0))) == Values{192});
}

TEST_CASE("the body may assign through a mask, and read what does not depend on the state") {
    const Array limit = vg::array(2) + 3;
    const auto body = [&](Array u) {
        u += 2;
        u(u > limit.item<int>()) = 0;
        return u;
    };
    CHECK(values(vg::iterate(2, body, vg::array({0, 2, 4}))) == Values{4, 0, 2});
}

TEST_CASE("a draw differs on each step") {
    vg::random::Generator rng(7);
    const auto inner = [&](Array x) { return x + rng.normal({4000}); };
    const auto outer = [&](Array x) { return vg::iterate(5, inner, x); };
    // The same draw on each step would give a deviation of 25, and on each outer step one of 11.
    CHECK(std::abs(vg::stddev(vg::iterate(5, outer, vg::zeros({4000}))).item<double>() - 5) < 0.3);
}

TEST_CASE("iterate_until stops at the first check that holds") {
    const auto halved = [](Array u) { return u / 2; };
    const auto is_small = [](const Array& u) { return vg::max(u) < 1; };
    const auto [u, steps, converged] = vg::iterate_until(100, 4, halved, is_small, vg::full({2}, 1024.0));
    CHECK(converged);
    CHECK(steps == 12);
    CHECK(values(u) == Values{0.25, 0.25});

    const auto cut_short = vg::iterate_until(6, 4, halved, is_small, vg::full({2}, 1024.0));
    CHECK_FALSE(cut_short.converged);
    CHECK(cut_short.steps == 6);
    CHECK(values(cut_short.state) == Values{16, 16});
}

TEST_CASE("mistakes in a body") {
    const Array u = vg::ones({2});
    const std::string unreadable =
        ": this value depends on the state in a body of iterate, which is only traced and cannot be read";
    CHECK_ERROR(vg::iterate(
                    2, [](Array x) { return x * x(0).item<float>(); }, u),
                "item" + unreadable);
    CHECK_ERROR(vg::iterate(
                    2, [](Array x) { return x * vg::sum(x(x > 0)); }, u),
                "nonzero" + unreadable);
    CHECK_ERROR(
        vg::iterate(
            2, [](Array x) { return vg::sum(x); }, u),
        "iterate: the body changes state 0 from float32 (2,) to float32 (): it must keep its shape and type");
    CHECK_ERROR(vg::iterate(
                    2,
                    [](Array x) {
                        return std::tuple{x, x};
                    },
                    u),
                "iterate: the body gives 2 arrays for a state of 1");
    CHECK_ERROR(vg::iterate(
                    -1, [](Array x) { return x; }, u),
                "iterate: the number of steps is -1, but must be from 0 to 2147483647");

    Array escaped;
    vg::iterate(
        2, [&](Array x) { return escaped = x + 1; }, u);
    CHECK_ERROR(vg::eval(escaped), "eval" + unreadable);
    CHECK_ERROR(vg::iterate(
                    2, [&](Array x) { return x + escaped; }, u),
                "iterate: the body uses a value from the body of another loop, which has ended");
    CHECK(values(vg::iterate(
              2, [](Array x) { return x + 1; }, u)) == Values{3, 3});
}
