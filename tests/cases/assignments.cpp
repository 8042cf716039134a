// Writes, views and indices, where a fused kernel could read what it has just overwritten.

#include <algorithm>

#include "support.hpp"

TEST_CASE("an assignment reads its overlapping source before it writes") {
    for (const int n : repeats) {
        Array x = stored(counting(3 * n, 1));
        x(slice(1, {})) = x(slice({}, -1));
        Values expected = counting(3 * n);
        expected[0] = 1;
        CHECK(difference(x, expected) == "");
    }
}

TEST_CASE("a plan that wrote in place is not replayed where that would be wrong") {
    for (const int n : repeats) {
        const int length = 2 * n;
        Array u = stored(counting(6 * n));
        Values expected = counting(6 * n);
        const auto copy_plus_one = [&](int to, int from) {
            u(slice(to, to + length)) = u(slice(from, from + length)) + 1;
            const Values before = expected;
            for (int k = 0; k < length; ++k) expected[to + k] = before[from + k] + 1;
            return difference(u, expected);
        };
        CHECK(copy_plus_one(0, 4 * n) == "");
        CHECK(copy_plus_one(1, 0) == "");

        const Array held = u;
        const Values held_values = expected;
        CHECK(copy_plus_one(0, 4 * n) == "");
        CHECK(copy_plus_one(1, 0) == "");
        CHECK(difference(held, held_values) == "");
    }
}

TEST_CASE("a reversed target takes a reversed source") {
    for (const int n : repeats) {
        const auto reversed = slice({}, {}, -1);
        Array x = stored(repeated({1, 2, 3}, n));
        Array y = vg::zeros_like(x);
        y(reversed) = 3 * x(reversed);
        CHECK(difference(y, repeated({3, 6, 9}, n)) == "");
        x(reversed) = x;
        CHECK(difference(x, repeated({3, 2, 1}, n)) == "");
    }
}

TEST_CASE("copies, slices and pending results do not see a later write") {
    for (const int n : repeats) {
        Array x = stored(repeated({1, 2, 3}, n));
        const Array copy = x;
        const auto every_third = x(slice({}, {}, 3));
        const Array doubled = 2 * x;
        x += 1;
        CHECK(difference(x, repeated({2, 3, 4}, n)) == "");
        CHECK(difference(copy, repeated({1, 2, 3}, n)) == "");
        CHECK(difference(every_third, 1) == "");
        CHECK(difference(doubled, repeated({2, 4, 6}, n)) == "");
    }
}

TEST_CASE("padding is not computed from the padded expression") {
    for (const int n : repeats) {
        Values expected = repeated({1, 1.0 / 2, 1.0 / 3}, n);
        expected.insert(expected.begin(), 0);
        expected.push_back(0);
        const Array x = stored(repeated({1, 2, 3}, n));
        CHECK(vg::pad(1 / x, 1)(0).item<float>() == 0);
        CHECK(difference(vg::pad(1 / x, 1), expected, {.relative = 4e-7}) == "");
    }
}

TEST_CASE("a slice of a reshaped slice") {
    for (const int n : repeats) {
        const Array rows = vg::reshape(vg::arange(6 * n + 1)(slice(1, {})), {2, 3 * n});
        CHECK(difference(rows(1, slice({}, 2 * n)), counting(2 * n, 3 * n + 1)) == "");
    }
}

TEST_CASE("with repeated indices the last write wins") {
    for (const int n : repeats) {
        Array x = vg::zeros({3});
        x(stored(repeated({2, 0, 2}, n), vg::int32)) = stored(counting(3 * n, 1));
        CHECK(difference(x, {3.0 * n - 1, 0, 3.0 * n}) == "");
    }
}

TEST_CASE("an index array that is out of range throws, and harms nothing") {
    for (const int n : repeats) {
        const Array x = stored(repeated({1, 2, 3}, n));
        for (const int bad : {3 * n, -3 * n - 1, 1 << 30}) {
            Values positions = counting(3 * n);
            positions.back() = bad;
            const Array known = stored(positions, vg::int32);
            for (const Array& indices : {known, known * stored({1}, vg::int32)}) {
                const auto written = [&] {
                    Array y = x;
                    y(indices) = 7;
                    return y;
                };
                CHECK_THROWS_AS(values_of(x(indices)), vg::Error);
                CHECK_THROWS_AS(values_of(vg::sum(vg::take(x, indices, 0))), vg::Error);
                CHECK_THROWS_AS(values_of(vg::take_along_axis(x, indices, 0)), vg::Error);
                CHECK_THROWS_AS(values_of(evaluated(written()) + 1), vg::Error);
                CHECK_THROWS_AS(values_of(vg::scatter_add(x, indices, x)), vg::Error);
            }
        }
        CHECK(difference(x, repeated({1, 2, 3}, n)) == "");
    }
}
