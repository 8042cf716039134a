#include <future>

#include "programs.hpp"

TEST_CASE("compile traces once for each set of shapes and types") {
    int traces = 0;
    const Array offset = stored({100});
    const auto f = vg::compile([&](const Array& a, const Array& k) {
        ++traces;
        return std::tuple{a * k + offset, sum(a), k};
    });
    for (int call = 1; call <= 3; ++call) {
        const auto [scaled, total, same] = f(stored({1, 2}), vg::full({}, 1.0 * call));
        CHECK(difference(scaled, Values{100.0 + call, 100.0 + 2 * call}) == "");
        CHECK(total.item<int>() == 3);
        CHECK(same.item<int>() == call);
    }
    CHECK(traces == 1);
    CHECK(std::get<1>(f(stored({1, 2, 3}), offset)).item<int>() == 6);
    CHECK(std::get<1>(f(stored({1, 2}, vg::int32), vg::ones({}))).dtype() == vg::int64);
    CHECK(std::async([&] { return std::get<1>(f(stored({4, 5, 6}), offset)).item<int>(); }).get() == 15);
    CHECK(traces == 3);
}

TEST_CASE("compile takes and gives vectors and pairs, and calls what was compiled") {
    const auto swapped = vg::compile([](const Array& a, const Array& b) { return std::pair{b, a}; });
    const auto rotated = vg::compile([&](std::vector<Array> all) {
        std::tie(all[0], all[1]) = swapped(all[0], all[1]);
        all[2] = vg::iterate_indexed(
            9, [&](const Array& t, const Array& x) { return x + t * all[0]; }, all[2]);
        return all;
    });
    std::vector<Array> state{stored({1}), stored({2}), stored({0})};
    for (int call = 0; call < 21; ++call) state = rotated(state);
    CHECK(difference(concatenate(state), {2, 1, 36 * 32}) == "");
}

TEST_CASE("compiled steps in a plain for fuse in time") {
    const auto step = vg::compile([](Array u) {
        heat_step(u);
        return u;
    });
    Array u = evaluated(hot_plate());
    const Meter meter;
    for (int t = 0; t < 1000; ++t) u = step(u);
    vg::eval(u);
    CHECK(meter.dispatches() <= 30);
    CHECK(difference(u, values_of(vg::iterate(1000, step, hot_plate())), {1e-4, 1e-4}) == "");
}

TEST_CASE("gradients pass through a compiled function, and through what it captures") {
    int traces = 0;
    const auto squared = vg::compile([&](const Array& a) {
        ++traces;
        return a * a;
    });
    const auto objective = [&](const Array& x) {
        const auto scaled = vg::compile([&](const Array& a) { return a * x; });
        return sum(scaled(squared(x)) + scaled(vg::ones({2})));
    };
    for (int call = 0; call < 2; ++call)
        CHECK(difference(vg::value_and_grad(objective, stored({1, 2})).second, Values{4, 13}) == "");
    CHECK(traces == 1);
}

TEST_CASE("a compiled function draws anew on each call, and in each step of a loop") {
    vg::random::Generator generator(1);
    const auto walk = vg::compile([&](const Array& x) { return x + generator.normal({4000}); });
    const Array in_loop = vg::iterate(
        50, [&](const Array& x) { return walk(walk(x)); }, vg::zeros({4000}));
    Array x = in_loop;
    for (int call = 0; call < 100; ++call) x = walk(x);
    CHECK(var(in_loop).item<double>() == near(100, 0.1));
    CHECK(var(x).item<double>() == near(200, 0.1));
}

TEST_CASE("a compiled function reports an index that is out of range, and cannot read its arguments") {
    const auto picked = vg::compile([](const Array& a, const Array& k) { return a(k + 1); });
    CHECK(picked(stored({5, 6}), vg::array({0})).item<int>() == 6);
    CHECK_THROWS_WITH_AS(values_of(picked(stored({5, 6}), vg::array({1}))), doctest::Contains("it holds 2"),
                         vg::Error);
    const auto reading = vg::compile([](const Array& a) { return a.item<float>() * a; });
    CHECK_THROWS_WITH_AS(reading(stored({1})), doctest::Contains("compile"), vg::Error);
}
