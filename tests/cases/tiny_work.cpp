// Loops over elements and short rows, which run on the host with no plan.

#include <cmath>
#include <regex>

#include "support.hpp"

namespace {

int plans_so_far() {
    const std::string report = vg::report();
    const std::regex line("plans: (\\d+)");
    int plans = 0;
    for (auto match = std::sregex_iterator(report.begin(), report.end(), line);
         match != std::sregex_iterator(); ++match)
        plans += std::stoi((*match)[1]);
    return plans;
}

Values wavy(int count) {
    Values values;
    for (int k = 0; k < count; ++k) values.push_back(k * 7 % 11 - 3);
    return values;
}

/// Factorises in place, with a `dot` for each element.
void factorise_by_dots(Array& a) {
    const std::int64_t n = a.shape()[0];
    for (std::int64_t i = 0; i < n; ++i) {
        for (std::int64_t j = 0; j < n; ++j) {
            const auto before = slice(0, std::min(i, j));
            a(i, j) -= dot(a(i, before), a(before, j));
            if (j < i) a(i, j) /= a(j, j);
        }
    }
}

}  // namespace

TEST_CASE("an if on each element costs neither a plan nor a dispatch each") {
    Values expected = wavy(3000);
    Array a = stored(expected);
    const Array before = a;
    const int plans = plans_so_far();
    const Meter meter;
    for (int i = 1; i < 3000; ++i) {
        if (a(i) > 1) a(i) = floor(0.5 * a(i - 1)) + i % 3;
        if (expected[i] > 1) expected[i] = std::floor(0.5 * expected[i - 1]) + i % 3;
    }
    CHECK(difference(a, expected) == "");
    CHECK(difference(before, wavy(3000)) == "");
    CHECK(meter.dispatches() <= 20);
    CHECK(plans_so_far() - plans <= 10);
}

TEST_CASE("nested and triangular loops need no plans, the second time least of all") {
    constexpr int n = 40;
    const Array start = evaluated(reshape(stored(wavy(n * n)), {n, n}) + 100 * vg::eye(n));
    Values first;
    for (int run = 0; run < 2; ++run) {
        const int plans = plans_so_far();
        const Meter meter;
        Array a = start;
        factorise_by_dots(a);
        const Values factors = values_of(a);
        CHECK(plans_so_far() - plans <= (run == 0 ? 2 : 0));
        CHECK(meter.dispatches() <= 10);
        CHECK(difference(matmul(tril(a, -1) + vg::eye(n), triu(a)), values_of(start), {1e-5, 1e-4}) == "");
        if (run == 0) first = factors;
        CHECK(factors == first);
    }
}

TEST_CASE("a write to an element reaches no copy, slice or pending value of the array") {
    Array a = vg::zeros({4, 50}, vg::int32);
    std::vector<Array> kept;
    for (int k = 0; k < 3000; ++k) {
        a(k % 4, k % 50) += 1;
        if (k % 500 == 0) kept.push_back(k % 1500 == 0 ? a : k % 1000 == 0 ? a(slice()) : a * 1);
        if (k % 7 == 0) CHECK(a(k % 4, k % 50).item<int>() == k / 100 + 1);
    }
    for (std::size_t k = 0; k < kept.size(); ++k) CHECK(sum(kept[k]).item<std::size_t>() == 500 * k + 1);
}

TEST_CASE("what was known of an array is forgotten when an element changes") {
    const Array values = stored({10, 20, 30});
    Array indices = vg::array({0, 1, 2});
    Array mask = vg::array({true, false, true});
    CHECK(difference(values(indices), {10, 20, 30}) == "");
    CHECK(difference(flatnonzero(mask), Values{0, 2}) == "");
    indices(1) = 7;
    mask(1) = true;
    CHECK_THROWS_AS(values_of(values(indices)), vg::Error);
    CHECK(difference(flatnonzero(mask), {0, 1, 2}) == "");
}

TEST_CASE("the host's arithmetic has the bits of the CPU's kernels") {
    if (on_gl()) return;
    for (const vg::DType type : {vg::float16, vg::float32, vg::float64, vg::int8, vg::uint32, vg::int64}) {
        const Array x = evaluated(abs(40 * vg::random::Generator(1).normal({64, 37})).astype(type));
        const auto formula = [](const Array& a) {
            return where(a > 9, pow(a, 3) % 7, sin(a) / (a + 1) - exp(-1.0 * a)) + maximum(a, 5) * a;
        };
        const Array at_once = formula(x);
        Array by_elements = vg::zeros_like(at_once);
        Array by_rows = by_elements;
        Array sums = vg::zeros({64}, at_once.dtype());
        for (int i = 0; i < 64; ++i) {
            for (int j = 0; j < 37; ++j) by_elements(i, j) = formula(x(i, j));
            by_rows(i) = formula(x(i));
            sums(i) = sum(formula(x(i)));
        }
        const Meter meter;
        vg::eval(by_elements, by_rows, sums);
        CHECK(meter.dispatches() == 0);
        CHECK(difference(by_elements, values_of(at_once)) == "");
        CHECK(difference(by_rows, values_of(at_once)) == "");
        CHECK(difference(sums, values_of(sum(at_once, 1))) == "");
    }
}

TEST_CASE("an index that is out of range is found in a loop over rows too") {
    const Array x = stored(wavy(50));
    const Array picks = evaluated(floor_divide(vg::arange(200), 4) + 1);
    Array y = vg::zeros({50});
    for (int i = 0; i < 50; ++i) y(i) = sum(x(picks(slice(4 * i, 4 * i + 4))));
    CHECK_THROWS_WITH_AS(values_of(y), doctest::Contains("it holds 50"), vg::Error);
}

TEST_CASE("an element is read as any type with no launch") {
    const Array bytes = vg::array({3, 4}, vg::uint8).to("cpu");
    CHECK(bytes(0).item<int>() == 3);
    const Meter meter;
    CHECK(static_cast<bool>(bytes(0) & 1));
    CHECK((bytes(1) >> 1).item<double>() == 2);
    CHECK(meter.dispatches() == 0);
}

TEST_CASE("a mask's positions are found once") {
    const Array a = stored(wavy(1000));
    const Array mask = a > 6;
    CHECK(max(a(mask)).item<int>() == 7);
    const Meter meter;
    CHECK(a(mask).size() == 91);
    CHECK(flatnonzero(mask).size() == 91);
    CHECK(meter.dispatches() == 0);
}

TEST_CASE("a masked update is a select, in a plain loop and in iterate") {
    const Array c = stored(wavy(500));
    const auto step = [&](Array z) {
        const Array m = abs(z) < 20;
        z(m) = z(m) * 2 + c(m);
        return z;
    };
    Values expected(500);
    const Values added = wavy(500);
    Array z = vg::zeros({500});
    const Meter meter;
    for (int t = 0; t < 30; ++t) {
        z = step(z);
        for (int k = 0; k < 500; ++k)
            expected[k] = std::abs(expected[k]) < 20 ? 2 * expected[k] + added[k] : expected[k];
    }
    CHECK(meter.dispatches() == 0);
    CHECK(difference(z, expected) == "");
    CHECK(difference(vg::iterate(30, step, vg::zeros({500})), expected) == "");
}
