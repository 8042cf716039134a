#include <cmath>
#include <functional>
#include <future>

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

TEST_CASE("a window may move with the step") {
    const auto moving_sums = [](const Array& signal, int steps) {
        const auto body = [&](const Array& t, Array sums) {
            return dynamic_update(sums, t, sum(dynamic_slice(signal, 2 * t, 3), vg::keepdims));
        };
        return vg::iterate_indexed(steps, body, vg::zeros({4}));
    };
    const Array signal = vg::arange(7.0);
    CHECK(values(moving_sums(signal, 3)) == Values{3, 9, 15, 0});
    const auto total = [&](const Array& x) { return sum(moving_sums(x, 3)); };
    CHECK(values(vg::value_and_grad(total, signal).second) == Values{1, 1, 2, 1, 2, 1, 1});
    CHECK_ERROR(values(moving_sums(signal, 4)),
                "index: an index array is out of range for an axis of size 7: it holds 8");
    CHECK_ERROR(dynamic_slice(signal, 0, 8),
                "dynamic_slice: a window of length 8 does not fit axis 0 of the shape (7,)");
    CHECK_ERROR(dynamic_slice(signal, 0.5, 2),
                "dynamic_slice: the start must be an integer or a 0-d array of one");
    CHECK_ERROR(dynamic_update(signal, 6, vg::ones({2})),
                "dynamic_update: 7 is out of range for axis 0 of the shape (7,)");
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
    const auto increment = [](Array x) { return x + 1; };
    const std::string ended = "a value from the body of another loop, which has ended";
    CHECK_ERROR(vg::iterate(2, increment, escaped), "iterate: the state starts from " + ended);
    const auto starts_inner_loop = [&](Array x) { return vg::iterate(2, increment, x + escaped); };
    CHECK_ERROR(vg::iterate(2, starts_inner_loop, u), "iterate: the body uses " + ended);
    const auto uses_inner_value = [&](Array x) {
        const Array result = vg::iterate(
            2, [&](Array y) { return escaped = y + x; }, x);
        return result + escaped;
    };
    CHECK_ERROR(vg::iterate(2, uses_inner_value, u), "iterate: the body uses " + ended);
    CHECK(values(vg::iterate(2, increment, u)) == Values{3, 3});
}

TEST_CASE("the body may compute on what a mask selects, and assign it under the same mask") {
    const Array scale = vg::array({1.F, 2.F, 3.F, 4.F});
    const auto body = [&](Array v) {
        v += 0.25;
        v(v > 0.5) = 1 - v(v > 0.5);
        const Array low = v < 0.3;
        v(low) *= scale(low);
        v(!low) = pow(clip(v(!low), 0, 9), 2) + where(scale(!low) > 3, 1, 0).astype(vg::float32);
        return v;
    };
    Array expected = vg::array({0.F, 0.5F, 0.125F, 0.25F});
    const Array looped = vg::iterate(3, body, expected);
    for (int step = 0; step < 3; ++step) expected = body(expected);
    CHECK(values(looped) == values(expected));

    const auto rows = [](Array p) {
        const Array outside = p(slice(), 0) > 2;
        p(outside) = p(outside) * vg::array({-1, 10});
        return p + 1;
    };
    CHECK(values(vg::iterate(2, rows, vg::array({{3, 1}, {2, 2}}))) == Values{-1, 12, -2, 31});
}

TEST_CASE("the body may sum and average what a mask selects") {
    const auto body = [](const Array& v) { return v - mean(v(v > 0)) + sum(square(v(v < -2))); };
    CHECK(values(vg::iterate(2, body, vg::array({-1.F, 1.F, 5.F}))) == Values{10, 12, 16});
    const Array counts = vg::array({{1, 2}, {3, 6}});
    CHECK(mean(counts(counts > 1) * 3).item<float>() == 11);
    CHECK(values(isnan(mean(counts(counts > 9)))) == Values{1});
    CHECK(sum(counts(slice(), vg::array({false, true}))).item<int>() == 8);
    CHECK(sum(counts(counts > 1), vg::keepdims).shape() == vg::Shape{1});
}

TEST_CASE("any other use of such a selection names the mask") {
    const auto refuses = [](const std::function<Array(Array)>& body) {
        return error_of([&] { vg::iterate(2, body, vg::ones({2})); })
            .starts_with("index: in a body of iterate, a mask");
    };
    CHECK(refuses([](Array x) { return x * vg::max(x(x > 0)); }));
    CHECK(refuses([](Array x) { return x(x > 0) = x(x > 1), x; }));
    CHECK(refuses([](Array x) { return x(x > 0) = x(x > 0) + x(x < 0), x; }));
    CHECK(refuses([](Array x) { return x(x > 0) = vg::ones({2}), x; }));
}

TEST_CASE("iterate_until goes on drawing where it left off, wherever the generator is made") {
    const auto walk = [](Array x) { return x + vg::random::Generator(3).normal({4000}); };
    const Array start = vg::zeros({4000});
    const Array in_rounds = vg::iterate_until(
                                100, 10, walk, [](const Array&) { return false; }, start)
                                .state;
    CHECK(std::abs(vg::var(in_rounds).item<double>() - 100) < 10);
    CHECK(vg::allclose(in_rounds, vg::iterate(100, walk, start), 0, 1e-4));
}

TEST_CASE("another thread may do a part of the body") {
    vg::random::Generator rng(7);
    const auto on_thread = [](const auto& work) { return std::async(std::launch::async, work).get(); };
    const auto deviation = [](const auto& body) {
        return vg::stddev(vg::iterate(25, body, vg::zeros({4000}))).template item<double>();
    };
    // The same draw on each step would give 25, and 50 with the inner loop.
    CHECK(std::abs(deviation([&](Array x) { return x + on_thread([&] { return rng.normal({4000}); }); }) -
                   5) < 0.3);
    const auto inner = [&] {
        return vg::iterate(
            4, [&](Array y) { return y + rng.normal({4000}); }, vg::zeros({4000}));
    };
    CHECK(std::abs(deviation([&](Array x) { return x + on_thread(inner); }) - 10) < 0.6);
    const auto shuffled = [&] { return vg::linspace(-1, 1, 4000)(rng.integers(0, 4000, {4000})); };
    CHECK(std::abs(deviation([&](Array x) { return x + on_thread(shuffled); }) - 5 / std::sqrt(3)) < 0.2);

    const auto nested = [&](Array x) {
        return on_thread([&] {
            return vg::iterate(
                3, [&](Array y) { return y + x; }, x);
        });
    };
    CHECK(values(vg::iterate(2, nested, vg::array({1, 2}))) == Values{16, 32});

    const auto evaluated_draw = [&] {
        Array draw = rng.normal({4000});
        vg::eval(draw);
        return draw;
    };
    CHECK_ERROR(deviation([&](Array x) { return x + on_thread(evaluated_draw); }),
                "iterate: the body uses a draw that another thread made and evaluated, so it would be the "
                "same on every step");
}

TEST_CASE("a thread that has nothing to do with a loop draws as it always does") {
    const auto draw = [] { return values(vg::random::Generator(5).uniform({8})); };
    const auto body = [&, expected = draw()](Array x) {
        CHECK(std::async(std::launch::async, draw).get() == expected);
        return x + 1;
    };
    CHECK(values(vg::iterate(2, body, vg::array(0))) == Values{2});
}
