// Reductions, look-ups, sorts, scans and transposes that span many groups.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace {

/// Few distinct numbers of many sizes, with both zeros, infinities and NaN.
Values awkward_keys(int count, vg::DType type) {
    const Values special{0, -0.0, infinity, -infinity, not_a_number, -not_a_number};
    const bool is_float = type == vg::float32 || type == vg::float64;
    Values keys;
    for (std::uint32_t k = 0; std::cmp_less(k, count); ++k) {
        const std::uint32_t bits = k * 2654435761U >> 12;
        const double number = std::ldexp(bits % 4099, static_cast<int>(bits % (type == vg::int64 ? 40 : 18)));
        keys.push_back(is_float && k % 50 == 0 ? special[bits % 6] : k % 3 == 0 ? -number : number);
    }
    return keys;
}

Values stable_order(const Values& keys, int length) {
    Values order;
    for (auto row = keys.begin(); row != keys.end(); row += length) {
        std::vector<int> columns(length);
        std::iota(columns.begin(), columns.end(), 0);
        std::ranges::stable_sort(columns, [&](int a, int b) {
            return std::isnan(row[b]) ? !std::isnan(row[a]) : row[a] < row[b];
        });
        order.insert(order.end(), columns.begin(), columns.end());
    }
    return order;
}

void check_long_sort(int rows, int length, vg::DType type) {
    const std::string title = fmt::format("{} x {} of {}", rows, length, to_string(type));
    INFO(title);
    const Values keys = awkward_keys(rows * length, type);
    const Array a = evaluated(
        type == vg::int64 ? vg::array(std::vector<std::int64_t>(keys.begin(), keys.end()), {rows, length})
                          : reshape(stored(keys, type), {rows, length}));
    const Values order = stable_order(keys, length);
    Values sorted;
    for (std::size_t k = 0; k < keys.size(); ++k)
        sorted.push_back(keys[k / length * length + static_cast<std::size_t>(order[k])]);
    if (on_gl() && type == vg::float32) CHECK(mentions(vg::explain(sort(a)), "radix sort"));
    CHECK(difference(sort(a), sorted) == "");
    CHECK(difference(argsort(a), order) == "");
}

}  // namespace

TEST_SUITE_BEGIN("patterns");

TEST_CASE("a GPU's reduction is one dispatch, with the maps of its totals") {
    const Array a = evaluated(reshape(vg::arange(3000 * 700) % 4, {3000, 700}).astype(vg::float32));
    const std::vector<std::pair<Array, double>> cases{{sum(a), 3150000},
                                                      {mean(a), 1.5},
                                                      {argmax(a), 3},
                                                      {vg::any(a > 2), 1},
                                                      {sum(a.astype(vg::int32)), 3150000},
                                                      {sqrt(max(a, 1) + 1), 2},
                                                      {ptp(a, 0), 0}};
    for (const auto& [total, expected] : cases) {
        const std::int64_t dispatches = dispatches_for(total);
        if (on_roomy_gl()) CHECK(dispatches == 1);
        CHECK(difference(total, expected) == "");
    }
}

TEST_CASE("a map of a reduction's totals may have finer axes") {
    const Array cube = evaluated(vg::ones({6, 5, 3000}));
    const Array bias = stored(counting(5));
    const Array totals = sum(cube, 2);
    const Array shifted = totals + bias;
    const Array reversed = flip(totals * bias, 1) + 1;
    vg::eval(totals, shifted, reversed);
    CHECK(difference(shifted, repeated(counting(5, 3000), 6)) == "");
    CHECK(difference(reversed, repeated({12001, 9001, 6001, 3001, 1}, 6)) == "");
}

TEST_CASE("indices that cannot be out of range are not checked") {
    const Array table = stored(counting(256));
    const Array any_numbers = evaluated(vg::arange(-700, 700) * 3);
    const Array bytes = evaluated(any_numbers.astype(vg::uint8));
    const Array labels = evaluated(argmin(vg::ones({9, 256}), 1));
    for (const Array& indices :
         {bytes, labels, any_numbers % 256, (any_numbers & 127) + 128, clip(any_numbers, 0, 255),
          bytes.astype(vg::int32) >> 1, where(bytes > 9, any_numbers % 7 * 2, 255)}) {
        const Array found = table(indices) * 2;
        CHECK(dispatches_for(found) == 1);
        CHECK(difference(found, values_of(indices.astype(vg::int32) * 2)) == "");
    }
    CHECK(difference(table(-(any_numbers % 256) - 1), values_of(255 - any_numbers % 256)) == "");
}

TEST_CASE("indices that may be out of range are") {
    const Array table = stored(counting(200));
    const Array any_numbers = evaluated(vg::arange(-700, 700) * 3);
    const Array small = any_numbers % 100;
    for (const Array& indices :
         {any_numbers.astype(vg::uint8), any_numbers % 202, small + 102, small - 201, small * -3,
          any_numbers & 255, (small.astype(vg::uint8) - 1), minimum(any_numbers, 5), maximum(any_numbers, 0),
          where(small > 50, small, 200), (small - 1).astype(vg::uint32), (small.astype(vg::int64) << 32),
          vg::concatenate({small, any_numbers})})
        CHECK_THROWS_WITH(values_of(table(indices)), doctest::Contains("out of range"));
}

TEST_CASE("a look-up checks its indices as it goes") {
    const Array table = stored(counting(1000));
    const Array indices =
        evaluated(floor(999 * vg::random::Generator(1).uniform({300'000})).astype(vg::int32));
    const Array found = table(indices) + 1;
    const std::int64_t dispatches = dispatches_for(found);
    if (on_roomy_gl()) CHECK(dispatches == 1);
    CHECK(difference(found, values_of(indices + 1)) == "");
}

TEST_CASE("a matrix times a vector, either way and on slices") {
    for (const auto& [rows, columns] : {std::pair{17, 16}, {300, 5000}, {5000, 300}}) {
        for (const vg::DType type : {vg::float32, vg::float64}) {
            const Array integers =
                evaluated((reshape(vg::arange(rows * (columns + 3)), {rows, -1}) % 7).astype(type));
            const Array a = integers(slice(), slice(2, -1));
            const Array weights = evaluated((vg::arange(2 * (rows + columns)) % 5).astype(type));
            const Array right = weights(slice(1, 2 * columns, 2));
            const Array left = weights(slice(rows));
            const auto exactly = [](const Array& x, const Array& y) {
                return values_of(matmul(x.astype(vg::int32), y.astype(vg::int32)));
            };
            CHECK(difference(matmul(a, right), exactly(a, right)) == "");
            CHECK(difference(matmul(left, a), exactly(left, a)) == "");
            CHECK(difference(matmul(transpose(a), left), exactly(left, a)) == "");
        }
    }
    const Array endless = evaluated(vg::full({20, 20}, infinity));
    const Array nothing = evaluated(vg::zeros({20}));
    CHECK(difference(matmul(endless, nothing), not_a_number) == "");
    CHECK(difference(matmul(nothing, endless), not_a_number) == "");
}

TEST_CASE("long rows are sorted stably" * slow) {
    check_long_sort(1, 600'011, vg::float32);
    check_long_sort(5, 120'001, vg::int32);
    check_long_sort(1, 3'700'001, vg::int64);
}

TEST_CASE("long running sums are exact on integers") {
    for (const int length : {8192, 8193, 70'000, 9'000'004}) {
        const Array steps = evaluated(vg::arange(length) % 3 == 0);
        CHECK(vg::all(cumsum(steps) == floor_divide(vg::arange(length), 3) + 1).item<bool>());
    }
}

TEST_CASE("transposes of any size and type") {
    for (const auto& [rows, columns] : {std::pair{16, 16}, {33, 70}, {300, 257}, {257, 300}}) {
        for (const vg::DType type : {vg::uint8, vg::float16, vg::float32, vg::int64}) {
            const auto number = [&](const Array& batch, const Array& row, const Array& column) {
                return (batch + 3 * row + 7 * column) % 101;
            };
            const Array batch = reshape(vg::arange(2), {2, 1, 1});
            const Array a = evaluated(
                number(batch, vg::arange(rows)(slice(), vg::newaxis), vg::arange(columns)).astype(type));
            const Values expected =
                values_of(number(batch, vg::arange(rows), vg::arange(columns)(slice(), vg::newaxis)));
            const Array turned = evaluated(swapaxes(a, 1, 2));
            CHECK(difference(turned, expected) == "");
            CHECK(difference(swapaxes(a, 1, 2) + swapaxes(evaluated(a + 1), 1, 2) - turned - 1, expected) ==
                  "");
            CHECK(difference(swapaxes(evaluated(swapaxes(turned, 0, 2)), 0, 2), expected) == "");
        }
    }
}

TEST_SUITE_END();
