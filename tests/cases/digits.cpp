// Ways to lose digits on the way to a result that has them.

#include <cmath>
#include <random>

#include "support.hpp"

namespace {

/// Doubles between 0 and 1 that use every digit.
Values full_doubles(std::int64_t count) {
    std::mt19937_64 engine(count);
    Values values(count);
    for (double& value : values) value = static_cast<double>(engine() >> 11) * 0x1p-53;
    return values;
}

void check_double_sums(int rows, int columns) {
    INFO(rows, " x ", columns);
    const Values data = full_doubles(std::int64_t{rows} * columns);
    const Values weights = full_doubles(rows);
    std::vector<long double> down(columns);
    std::vector<long double> weighted(columns);
    std::vector<long double> across(rows);
    std::vector<long double> exponentials(rows);
    for (std::size_t k = 0; k < data.size(); ++k) {
        down[k % columns] += data[k];
        weighted[k % columns] += static_cast<long double>(data[k]) * weights[k / columns];
        across[k / columns] += data[k];
        exponentials[k / columns] += std::exp(static_cast<long double>(data[k]));
    }
    Values chances;
    for (const long double x : data)
        chances.push_back(static_cast<double>(std::exp(x) / exponentials[chances.size() / columns]));

    constexpr Tolerance last_bits{.relative = 2e-15};
    const Array a = vg::array(data, {rows, columns});
    CHECK(difference(sum(a, 0), {down.begin(), down.end()}, last_bits) == "");
    CHECK(difference(sum(a, 1), {across.begin(), across.end()}, last_bits) == "");
    CHECK(difference(matmul(transpose(a), stored(weights, vg::float64)), {weighted.begin(), weighted.end()},
                     last_bits) == "");
    CHECK(difference(softmax(a, -1), chances, last_bits) == "");
}

}  // namespace

TEST_CASE("float64 keeps its digits along either axis, at odd sizes too") {
    check_double_sums(25, 3);
    check_double_sums(1001, 515);
    check_double_sums(64, 256);
}

TEST_CASE("a bin's sum does not stall, among few bins or many" * slow) {
    constexpr int terms = 10'000'000;
    CHECK(bincount(vg::zeros({terms}, vg::int32), vg::full({terms}, 0.1)).item<double>() == near(1e6, 1e-6));
    const Array few = scatter_add(vg::zeros({terms}), vg::full({100'000}, 7), 0.1);
    CHECK(few(7).item<double>() == near(1e4, 1e-6));
}

TEST_CASE("large integers keep their digits beside floats") {
    const Array times = vg::arange(1000) + 1'700'000'000;
    CHECK(difference(histogram(times, 4).first, 250) == "");
    CHECK(var(times(slice(4))).item<double>() == 1.25);
    CHECK(difference(times(slice(3)) - 1'700'000'000.5, {-0.5, 0.5, 1.5}) == "");
    CHECK(difference(gradient(times, 1, 0), 1) == "");
    CHECK(difference(times(slice(3)) % 60.0, {20, 21, 22}) == "");
    const Array odd = stored({16'777'216, 16'777'217}, vg::int32);
    CHECK(difference(odd > 16'777'216.5, {0, 1}) == "");
    CHECK(difference(odd == stored({16'777'216}), {1, 0}) == "");
    CHECK(difference(mean(odd * stored({-1, 1}, vg::int32)), 0.5) == "");
}

TEST_CASE("a float64 range steps as NumPy's does") {
    CHECK(vg::arange(2, 5, 0.2, vg::float64)(5).item<double>() == 3.000000000000001);
}
