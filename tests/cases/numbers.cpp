// Values on which GLSL, C and NumPy disagree.

#include <algorithm>
#include <bit>
#include <locale>

#include "support.hpp"

namespace {

constexpr Tolerance four_ulp{.relative = 4.8e-7};
constexpr double int_min = std::numeric_limits<std::int32_t>::min();

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

void check_constants(int n) {
    const Array ones = stored(Values(n, 1));
    CHECK(difference(ones * (1.0F / 3), std::bit_cast<float>(0x3eaaaaab)) == "");
    CHECK(difference(ones * not_a_number, not_a_number) == "");
    CHECK(difference(ones * infinity, infinity) == "");
    CHECK(difference(ones * -infinity, -infinity) == "");
    // The constants of the math library are printed into the kernel.
    CHECK(difference(vg::exp(ones), 2.718281828459045, four_ulp) == "");
}

}  // namespace

TEST_CASE("constants keep their bits") {
    for (const int n : repeats) check_constants(n);
}

TEST_CASE("constants keep their bits in a locale with decimal commas") {
    // Kernels must be printed afresh, so this takes a new process without a cache of them.
    if (!in_child()) return rerun_in_child({cache_in({})});
    std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
    for (const int n : repeats) check_constants(n);
}

TEST_CASE("NaN wins a maximum, sorts last and survives a clip") {
    for (const int n : repeats) {
        const Array x = stored(repeated({2, not_a_number, 9}, n));
        CHECK(difference(vg::max(x), not_a_number) == "");
        CHECK(difference(vg::min(x), not_a_number) == "");
        CHECK(vg::argmax(x).item<int>() == 1);
        CHECK(vg::argmin(x).item<int>() == 1);
        CHECK(difference(vg::clip(x, 0, 5), repeated({2, not_a_number, 5}, n)) == "");

        Values sorted(n, 2);
        sorted.insert(sorted.end(), n, 9);
        sorted.insert(sorted.end(), n, not_a_number);
        CHECK(difference(vg::sort(x), sorted) == "");
    }
}

TEST_CASE("a single NaN is found wherever it lies") {
    constexpr int size = 150'003;
    for (const int position : {0, 70'001, size - 1}) {
        Values values = counting(size);
        values[position] = not_a_number;
        const Array x = stored(values);
        CHECK(difference(vg::max(x), not_a_number) == "");
        CHECK(vg::argmax(x).item<int>() == position);
    }
}

TEST_CASE("comparisons are not simplified as if there were no NaN or rounding") {
    for (const int n : repeats) {
        const Array a = stored(repeated({1, not_a_number, infinity}, n));
        const Array b = stored(repeated({not_a_number, 2, infinity}, n));
        CHECK(difference(vg::where(a < b, a, b), repeated({not_a_number, 2, infinity}, n)) == "");
        CHECK(difference(~(a >= b), repeated({1, 1, 0}, n)) == "");
        CHECK(difference((a - b).astype(vg::bool_), 1) == "");
        const Array large = stored(Values(n, 1e10));
        CHECK(difference(large + stored(Values(n, -1)) < large, 0) == "");
    }
}

TEST_CASE("the branch that is not selected leaves no trace") {
    for (const int n : repeats) {
        const Array x = stored(repeated({1, 2, 3}, n));
        CHECK(difference(vg::where(x > 1, 1 / (x - 1), 0), repeated({0, 1, 0.5}, n)) == "");
    }
}

TEST_CASE("powers of negative numbers, of zero and of integers") {
    for (const int n : repeats) {
        const Array bases = stored(repeated({-2, 0}, n));
        CHECK(difference(vg::pow(bases, stored(repeated({3, 0}, n))), repeated({-8, 1}, n)) == "");
        CHECK(difference(vg::pow(bases, 3), repeated({-8, 0}, n)) == "");
        CHECK(difference(vg::pow(bases, 0), 1) == "");

        const Array five = stored(Values(n, 5), vg::int32);
        CHECK(difference(vg::pow(five, 3), 125) == "");
        CHECK(difference(vg::pow(five.astype(vg::int64), five * 3), 30'517'578'125.0) == "");
        CHECK(difference(vg::pow(five, stored(Values(n, 3), vg::int32)), 125) == "");
    }
}

TEST_CASE("functions at the edges of their domains") {
    for (const int n : repeats) {
        const auto all = [n](double value) { return stored(Values(n, value)); };
        CHECK(difference(vg::tanh(all(200)), 1) == "");
        CHECK(difference(vg::atan2(all(0), all(0)), 0) == "");
        CHECK(difference(vg::round(all(2.5)), 2) == "");
        CHECK(difference(vg::log1p(all(1e-10)), 1e-10, four_ulp) == "");
        CHECK(difference(vg::sin(all(1e8)), 0.931639027, four_ulp) == "");
        CHECK(difference(all(1e10) % 3, 1) == "");
    }
}

TEST_CASE("integer division rounds down, and never traps") {
    for (const int n : repeats) {
        const auto integers = [n](const Values& pattern) { return stored(repeated(pattern, n), vg::int32); };
        const Array a = integers({-9, 9, 7, int_min});
        const Array b = integers({4, -4, 0, -1});
        CHECK(difference(vg::floor_divide(a, b), repeated({-3, -3, 0, int_min}, n)) == "");
        CHECK(difference(a % b, repeated({3, -3, 0, 0}, n)) == "");
        CHECK(difference(integers({1}) << integers({32}), 0) == "");
        CHECK(difference(integers({1}) << 32, 0) == "");
    }
}

TEST_CASE("nested integer extremes keep the signs of their operands") {
    const Array a = stored({-9, 4, -7, 2, 8}, vg::int32);
    const Array b = stored({3, -6, 1, -5, 0}, vg::int32);
    const Array c = stored({0, 1, -2, 9, -3}, vg::int32);
    const auto check = [](const Array& result, const Values& expected) {
        CHECK(difference(evaluated(result), expected) == "");
    };
    check(vg::max(vg::abs(a)), {9});
    check(vg::max(vg::abs(a - b)), {12});
    check(vg::maximum(vg::abs(a), vg::abs(b)), {9, 6, 7, 5, 8});
    check(vg::minimum(vg::minimum(-a, -b), c), {-3, -4, -2, -2, -8});
    check(vg::maximum(vg::maximum(a, b - (a + b)), c), {9, 4, 7, 9, 8});
    const Array larger = vg::where(a > -a, a, -a);
    check(vg::where(larger > c, larger, c), {9, 4, 7, 9, 8});
}

TEST_CASE("empty arrays") {
    const Array nothing = vg::zeros({0});
    CHECK(vg::dot(nothing, nothing).item<float>() == 0);
    CHECK_THROWS_AS(vg::max(nothing), vg::Error);
    for (const int n : repeats) {
        const Array product = vg::matmul(vg::ones({2 * n, 0}), vg::ones({0, 3}));
        CHECK(product.shape() == vg::Shape{2 * n, 3});
        CHECK(difference(product, 0) == "");
    }
}

TEST_CASE("a float sum does not stall") {
    CHECK(vg::sum(stored({1, 1, 1})).item<float>() == 3);
    CHECK(vg::sum(vg::ones({30'000'000})).item<float>() == 3e7F);
    CHECK(vg::sum(evaluated(vg::ones({30'000'000}))).item<float>() == 3e7F);
}

TEST_CASE("a sum of bytes does not overflow") {
    for (const std::int64_t n : {2, 5000}) {
        const Array bytes = vg::full({n, n}, 255, vg::uint8);
        CHECK(vg::sum(bytes).item<std::int64_t>() == n * n * 255);
        CHECK(vg::sum(evaluated(bytes)).item<std::int64_t>() == n * n * 255);
    }
}

TEST_CASE("float sums are as accurate as pairwise summation along every axis") {
    // Adding a million tenths one after another is 1% off. Pairwise, the error is a few roundings.
    constexpr int length = 1'000'003;
    const double expected = length * static_cast<double>(0.1F);
    const std::vector<std::pair<vg::Shape, int>> layouts{
        {{length}, 0}, {{3, length}, 1}, {{length, 3}, 0}, {{length, 16}, 0}, {{2, length, 4}, 1}};
    for (const auto& layout : layouts) {
        const auto& [shape, axis] = layout;
        CAPTURE(layout.first);
        const Array tenths = evaluated(vg::full(shape, 0.1));
        CHECK(difference(vg::sum(tenths, axis), expected, {.relative = 2e-6}) == "");
    }
}

TEST_CASE("sums of many rows of odd length are as accurate" * slow) {
    constexpr int length = 65'535;
    const Array sums = vg::sum(evaluated(vg::full({400, length}, 0.1)), 1);
    CHECK(difference(sums, Values(400, length * static_cast<double>(0.1F)), {.relative = 1e-6}) == "");
}

TEST_CASE("results whose bits depend on the order of additions repeat exactly" * slow) {
    const auto run = [] {
        vg::random::Generator rng(7);
        const Array x = evaluated(rng.normal({701, 301}) * 1000);
        const Array bins = rng.integers(0, 5, {x.size()});
        const std::array results{vg::sum(x),
                                 vg::sum(x, 0),
                                 vg::sum(x, 1),
                                 vg::cumsum(x, 1),
                                 vg::matmul(vg::transpose(x), x),
                                 vg::scatter_add(vg::zeros({5}), bins, vg::reshape(x, {-1}))};
        std::vector<Values> values(results.size());
        std::ranges::transform(results, values.begin(), values_of);
        return values;
    };
    const std::vector<Values> first = run();
    for (int again = 0; again < 3; ++again) CHECK(run() == first);
}
