// The kernels that only large or oddly shaped arrays get.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "support.hpp"

namespace {

/// Small whole numbers, whose sums and products are exact in any order.
Values small_numbers(std::int64_t count) {
    Values values(count);
    for (std::int64_t k = 0; k < count; ++k) values[k] = static_cast<double>(k * k % 1009 % 7) - 3;
    return values;
}

Array stored_as(const Values& values, const vg::Shape& shape, vg::DType type = vg::float32) {
    return evaluated(vg::reshape(stored(values, type), shape));
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("a softmax of rows is one kernel") {
    constexpr int rows = 37;
    for (const int columns : {10, 1024, 1501}) {
        const Values x = small_numbers(std::int64_t{rows} * columns);
        Values expected(x.size());
        std::ranges::transform(x, expected.begin(), [](double value) { return std::exp(value); });
        for (auto row = expected.begin(); row != expected.end(); row += columns) {
            const double total = std::accumulate(row, row + columns, 0.0);
            std::for_each(row, row + columns, [&](double& value) { value /= total; });
        }
        const Array a = stored_as(x, {rows, columns});
        const Meter meter;
        CHECK(difference(vg::softmax(a, -1), expected, {1e-5}) == "");
        CHECK(meter.dispatches() <= 2);  // One more converts to double.
    }
}

TEST_CASE("a row's results do not reach other rows") {
    constexpr int n = 24;
    const Values x = small_numbers(std::int64_t{n} * n);
    const Array a = stored_as(x, {n, n});
    Values expected(x.size());
    for (int k = 0; k < n * n; ++k) {
        const auto other_row = x.begin() + std::ptrdiff_t{k % n} * n;
        expected[k] = x[k] - std::accumulate(other_row, other_row + n, 0.0);
    }
    CHECK(difference(a - vg::sum(a, 1), expected) == "");
}

TEST_CASE("a column reaches every point of long rows, whatever its type") {
    constexpr int rows = 19;
    const Values column = counting(rows, 1);
    for (const int columns : {256, 1001, 4097, 4500}) {
        const Values x = small_numbers(std::int64_t{rows} * columns);
        Values products(x.size());
        Values picked(x.size());
        Values totals(rows);
        for (int k = 0; k < rows * columns; ++k) {
            products[k] = x[k] * column[k / columns];
            picked[k] = column[k / columns] > 3 ? x[k] : 9;
            totals[k / columns] += products[k];
        }
        for (const vg::DType type : {vg::int8, vg::float32, vg::float64}) {
            INFO(columns, " columns of ", type);
            const Array a = stored_as(x, {rows, columns}, type);
            const Array weights = stored_as(column, {rows, 1}, type);
            CHECK(difference(evaluated(a * weights), products) == "");
            CHECK(difference(evaluated(vg::where(evaluated(weights > 3), a, 9)), picked) == "");
            CHECK(difference(evaluated(vg::sum(a * weights, 1)), totals) == "");
            Array framed = evaluated(vg::zeros({rows, columns + 1}, type));
            framed(slice(), slice(0, columns)) = a * weights;
            CHECK(difference(evaluated(framed)(slice(), slice(0, columns)), products) == "");
        }
    }
}

TEST_CASE("a phase may need several totals of a row, and give several results") {
    constexpr int rows = 5;
    constexpr int columns = 12;
    const Array a = stored_as(counting(std::int64_t{rows} * columns), {rows, columns});
    const Array least = vg::min(a, 1, vg::keepdims);
    const Array greatest = vg::max(a, 1, vg::keepdims);
    const Array above = a - least;
    const Array range = above + greatest - a;
    vg::eval(above, range);
    CHECK(difference(above, repeated(counting(columns), rows)) == "");
    CHECK(difference(range, columns - 1) == "");
}

TEST_CASE("a phase or an epilogue may read one element through two views") {
    const auto twice = [](const Array& a) { return a + vg::reshape(vg::reshape(a, {-1}) * 1, a.shape()); };
    const Array a = stored_as(repeated({1, 2, 3}, 4), {4, 3});
    CHECK(difference(evaluated(twice(a) - vg::sum(twice(a), 1, vg::keepdims)), repeated({-10, -8, -6}, 4)) ==
          "");
    const Array doubled = twice(vg::matmul(a, vg::transpose(a)));
    CHECK(difference(evaluated(doubled), 28) == "");
}

TEST_CASE("a transpose goes through tiles") {
    for (const auto type : {vg::float32, vg::int8}) {
        for (const int depth : {72, 67}) {
            constexpr int middle = 3;
            constexpr int width = 131;
            const Values x = small_numbers(std::int64_t{depth} * middle * width);
            Values expected(x.size());
            for (int k = 0; k < std::ssize(x); ++k)
                expected[(k % width * middle + k / width % middle) * depth + k / width / middle] = x[k];
            CHECK(difference(evaluated(vg::transpose(stored_as(x, {depth, middle, width}, type))),
                             expected) == "");
        }
    }
}

TEST_CASE("a large product has large tiles, whichever factor is transposed") {
    constexpr int rows = 1030;
    constexpr int inner = 19;
    constexpr int columns = 1027;
    const Values a = small_numbers(std::int64_t{rows} * inner);
    const Values b = small_numbers(std::int64_t{inner} * columns);
    Values expected(std::size_t{rows} * columns);
    for (int k = 0; k < rows * columns; ++k) {
        for (int j = 0; j < inner; ++j)
            expected[k] += a[k / columns * inner + j] * b[j * columns + k % columns];
    }
    const Array left = stored_as(a, {rows, inner});
    const Array right = stored_as(b, {inner, columns});
    const auto by_columns = [](const Array& matrix) {
        return vg::transpose(evaluated(vg::transpose(matrix)));
    };
    CHECK(difference(vg::matmul(left, right), expected) == "");
    CHECK(difference(vg::matmul(by_columns(left), by_columns(right)), expected) == "");
}

TEST_CASE("tall products and batches of tiny ones are right") {
    for (const auto& [batch, rows, inner, columns] :
         {std::array{1, 4099, 21, 19}, {500, 3, 3, 3}, {2, 4, 5000, 5}}) {
        const Values a = small_numbers(std::int64_t{batch} * rows * inner);
        const Values b = small_numbers(std::int64_t{batch} * inner * columns);
        Values expected(static_cast<std::size_t>(batch) * rows * columns);
        for (int k = 0; k < std::ssize(expected); ++k) {
            for (int j = 0; j < inner; ++j)
                expected[k] +=
                    a[k / columns * inner + j] * b[(k / columns / rows * inner + j) * columns + k % columns];
        }
        const Array right = stored_as(b, {batch, inner, columns});
        CHECK(difference(vg::matmul(stored_as(a, {batch, rows, inner}), right), expected) == "");
    }
}

TEST_CASE("a product applies its epilogue in the same kernel on a GPU") {
    constexpr int batch = 3;
    constexpr int rows = 70;
    constexpr int inner = 5;
    constexpr int columns = 9;
    const Values a = small_numbers(std::int64_t{batch} * rows * inner);
    const Values b = small_numbers(std::int64_t{batch} * inner * columns);
    const Values bias = counting(std::int64_t{batch} * columns, -9);
    Values expected(std::size_t{batch} * rows * columns);
    for (int k = 0; k < std::ssize(expected); ++k) {
        const int matrix = k / columns / rows;
        double sum = bias[matrix * columns + k % columns];
        for (int j = 0; j < inner; ++j)
            sum += a[k / columns * inner + j] * b[(matrix * inner + j) * columns + k % columns];
        expected[k] = std::max(sum, 0.0);
    }
    const Array left = stored_as(a, {batch, rows, inner});
    const Array right = stored_as(b, {batch, inner, columns});
    const Array offsets = stored_as(bias, {batch, 1, columns});
    const Array layer = vg::relu(vg::matmul(left, right) + offsets);
    const Meter meter;
    vg::eval(layer);
    if (on_gl()) CHECK(meter.dispatches() == 1);
    CHECK(difference(layer, expected) == "");
}

TEST_CASE("a long scan carries its totals from block to block" * slow) {
    for (const vg::Shape& shape : {vg::Shape{1, 4'300'001}, vg::Shape{300, 4096}, vg::Shape{3, 2049}}) {
        const Values x = small_numbers(shape[0] * shape[1]);
        Values expected(x.size());
        for (std::int64_t first = 0; first < std::ssize(x); first += shape[1]) {
            std::partial_sum(x.begin() + first, x.begin() + first + shape[1], expected.begin() + first);
        }
        const Array a = stored_as(x, shape);
        CHECK(difference(vg::cumsum(a, 1), expected) == "");
        CHECK(difference(vg::transpose(vg::cumsum(vg::transpose(a), 0)), expected) == "");
    }
}

TEST_CASE("a scan may end anywhere in a block, and many rows need no blocks") {
    for (const vg::Shape& shape :
         {vg::Shape{1, 6145}, vg::Shape{1, 6146}, vg::Shape{513, 2051}, vg::Shape{9, 7}}) {
        const Values x = small_numbers(shape[0] * shape[1]);
        Values expected(x.size());
        for (std::int64_t first = 0; first < std::ssize(x); first += shape[1])
            std::partial_sum(x.begin() + first, x.begin() + first + shape[1], expected.begin() + first);
        const Array sums = vg::cumsum(stored_as(x, shape), 1);
        const Meter meter;
        vg::eval(sums);
        CHECK(meter.dispatches() <= (shape[0] == 1 ? 4 : 1));
        CHECK(difference(sums, expected) == "");
    }
}

TEST_CASE("a GPU sums an array in the kernel that stores it") {
    for (const int width : {8, 301, 304}) {
        constexpr int height = 260;
        const Values x = small_numbers(std::int64_t{height} * width);
        Values expected(x.size() - width);
        for (int k = 0; k < std::ssize(expected); ++k) expected[k] = x[k + width] - x[k] + k % width;
        const Array a = stored_as(x, {height, width});
        const Array change = a(slice(1, {})) - a(slice(0, -1)) + stored(counting(width));
        const Array total = vg::sum(change);
        const Meter meter;
        vg::eval(change, total);
        if (on_gl()) CHECK(meter.dispatches() <= (on_roomy_gl() ? 1 : 2));
        CHECK(difference(change, expected) == "");
        CHECK(difference(total, std::reduce(expected.begin(), expected.end())) == "");
    }
}

TEST_CASE("rows and columns of any length have the right sums") {
    for (const auto& [rows, columns] : {std::pair{1201, 3}, {1201, 1023}, {3, 70'001}, {40, 20'000}}) {
        const Values x = small_numbers(std::int64_t{rows} * columns);
        Values along(rows);
        Values down(columns);
        for (int k = 0; k < rows * columns; ++k) {
            along[k / columns] += x[k];
            down[k % columns] += x[k];
        }
        Values centred(x.size());
        for (int k = 0; k < rows * columns; ++k) centred[k] = x[k] - along[k / columns];
        const Array a = stored_as(x, {rows, columns});
        CHECK(difference(vg::sum(a, 1), along) == "");
        CHECK(difference(vg::sum(a, 0), down) == "");
        CHECK(difference(evaluated(a - vg::sum(a, 1, vg::keepdims)), centred) == "");
    }
}

TEST_CASE("neighbouring taps share their loads, and many taps become a sum") {
    for (const int taps : {3, 5, 8, 11, 40, 301}) {
        for (const int start : {0, 1, 2, 3}) {
            constexpr int length = 1000;
            const Values x = small_numbers(length);
            Values expected(length - start - taps + 1);
            for (int k = 0; k < std::ssize(expected); ++k) {
                for (int j = 0; j < taps; ++j) expected[k] += x[start + k + j] * (taps - j);
            }
            const Array sums =
                vg::convolve(stored(x)(slice(start, {})), stored(counting(taps, 1)), vg::Convolve::valid);
            CHECK(difference(sums, expected) == "");
        }
    }
}

TEST_CASE("a wide stencil is right at the ends of rows of any length") {
    constexpr int height = 7;
    const Array weights = stored_as(counting(15, 1), {3, 5});
    for (const int width : {300, 301, 302, 303}) {
        const Values x = small_numbers(std::int64_t{height} * width);
        Values expected(x.size());
        for (int k = 0; k < height * width; ++k) {
            for (int tap = 0; tap < 15; ++tap) {
                const int row = k / width + tap / 5 - 1;
                const int column = k % width + tap % 5 - 2;
                if (row >= 0 && row < height && column >= 0 && column < width)
                    expected[k] += x[row * width + column] * (tap + 1);
            }
        }
        const Array a = stored_as(x, {height, width});
        const Array same = evaluated(vg::correlate2d(a, weights, vg::Convolve::same));
        CHECK(difference(same, expected) == "");
        const Array valid = vg::correlate2d(a, weights, vg::Convolve::valid);
        CHECK(vg::array_equal(evaluated(valid), same(slice(1, -1), slice(2, -2))));
        // These rows are whole vectors, or are not, while those of the source are the other way.
        CHECK(vg::array_equal(evaluated(valid(slice(), slice(1, {}))), same(slice(1, -1), slice(3, -2))));
        const Array down = vg::arange(height - 2)(slice(), vg::newaxis);
        const Array offsets = evaluated(down + vg::arange(width - 4));
        const Array is_above = evaluated(valid + down + vg::arange(width - 4) > 100);
        CHECK(vg::array_equal(is_above, same(slice(1, -1), slice(2, -2)) + offsets > 100));
    }
}

TEST_CASE("a sort is stable across tiles and rows") {
    const Values special{-0.0, not_a_number, 0.0, infinity, -not_a_number, -infinity};
    for (const auto type : {vg::float32, vg::int32, vg::int64}) {
        for (const auto& [rows, length] : {std::pair{301, 2}, {37, 100}, {3, 1793}, {2, 12'345}}) {
            Values x = small_numbers(std::int64_t{rows} * length);
            for (int k = 0; k < std::ssize(x); ++k) {
                x[k] = x[k] * 100 + k % 23;
                if (type == vg::float32 && k % 5 == 0) x[k] = special[k / 5 % special.size()];
            }
            Values order = repeated(counting(length), rows);
            Values expected;
            for (int first = 0; first < rows * length; first += length) {
                const auto key = [&](double column) { return x[first + static_cast<int>(column)]; };
                const std::span row = std::span(order).subspan(first, length);
                std::ranges::stable_sort(
                    row, [](double p, double q) { return !std::isnan(p) && !(p >= q); }, key);
                std::ranges::transform(row, std::back_inserter(expected), key);
            }
            const Array a = stored_as(x, {rows, length}, type);
            const Array sorted = evaluated(vg::sort(a));
            CHECK(difference(vg::argsort(a), order) == "");
            CHECK(difference(sorted, expected) == "");
            for (double& value : expected) value = std::signbit(value) ? 1 : 0;
            CHECK(difference(vg::signbit(sorted), expected) == "");
        }
    }
}

TEST_CASE("narrow elements keep their signs among 32- and 64-bit values") {
    const auto column = [](const Values& pattern, vg::DType type) {
        return stored(repeated(pattern, 37), type);
    };
    const Array bytes = column({-128, 127, -1}, vg::int8);
    const Array octets = column({255, 128, 1}, vg::uint8);
    const Array shorts = column({-32768, -2, 32767}, vg::int16);
    const Array words = column({65535, 3, 32768}, vg::uint16);
    const Array mask = column({1, 0, 1}, vg::bool_);
    for (const vg::DType wide : {vg::int32, vg::int64}) {
        CAPTURE(wide);
        const Array total = bytes.astype(wide) + octets + shorts + words;
        CHECK(difference(vg::where(mask, total, -total), repeated({32894, -256, 65535}, 37)) == "");
    }
}

TEST_CASE("tuning changes no result" * doctest::skip(!on_gl())) {
    if (!in_child()) {
        const vg::test::ScratchFolder cache;
        rerun_in_child({"VGPU_TUNE=on", cache_in(cache)});
        return;
    }
    constexpr int size = (1 << 22) + 5;
    constexpr int steps = 60;  // More than it takes to get hot and try every tuning parameter.
    const Array ramp = evaluated(vg::arange(size));
    Array total = evaluated(vg::zeros({size}, vg::int32));
    const Meter meter;
    for (int step = 0; step < steps; ++step) total = evaluated(total + ramp);
    CHECK(meter.new_kernels() == 1);
    CHECK(vg::all(total == steps * ramp).item<bool>());

    const Array start = evaluated(vg::reshape(ramp(slice(0, 1 << 22)), {-1, 2048}));
    Array rows = start;
    for (int step = 0; step < 41; ++step) rows = evaluated(rows - vg::min(rows, 1, vg::keepdims) + step);
    CHECK(vg::array_equal(rows, start % 2048 + 40));

    constexpr int moves = 1000;
    const Array grid = evaluated(start(slice(0, 600), slice(0, 601)));
    const auto move = [](const Array& step, const Array& u) {
        return vg::roll(vg::roll(u, 1, 0), -1, 1) + step;
    };
    const Array moved = vg::iterate_indexed(moves, move, grid);
    CHECK(vg::explain(moved).find("tiled in time") != std::string::npos);
    CHECK(vg::array_equal(moved, vg::roll(vg::roll(grid, moves, 0), -moves, 1) + moves * (moves - 1) / 2));
}

TEST_CASE("a long chain of functions is cut, and gives the C compiler one copy of each") {
    const auto chain = [](auto x, int rounds) {
        using std::cos, std::exp, std::sin, std::tanh;
        for (int round = 0; round < rounds; ++round) x = round % 7 < 3 ? sin(cos(x)) : tanh(exp(x));
        return x;
    };
    const auto inlines_sin = [](const Array& a) {
        return vg::c_source(a).find("\nINLINE f32 sin_f32") != std::string::npos;
    };
    const Array x = stored({-2, 0.5});
    CHECK(inlines_sin(chain(x, 4)));
    // Equal rounds would become a loop.
    Array y = x;
    double expected = 0.5;
    for (int rounds = 1; rounds <= 16; ++rounds) {
        y = chain(y, rounds);
        expected = chain(expected, rounds);
    }
    CHECK(vg::explain(y).find("would be too long") != std::string::npos);
    CHECK_FALSE(inlines_sin(y));
    CHECK(difference(y, expected, {.relative = 1e-5}) == "");
}

TEST_CASE("long work under a mask is skipped by a branch") {
    const Array x = evaluated(vg::linspace(0.5, 2, 1001));
    const Array long_way = pow(tan(x), 2.5 + x) + atan2(x, sin(x));
    const Values everywhere = values_of(evaluated(long_way + 0));
    const Array chosen = where(x < 1, pow(tan(x), 2.5 + x) + atan2(x, sin(x)), -x);
    const std::string code = vg::glsl(chosen);
    const std::size_t call = code.rfind("= pow");
    CHECK(code.find('}', code.rfind("if (", call)) > call);
    Values expected = values_of(-x);
    std::copy_n(everywhere.begin(), 334, expected.begin());
    CHECK(difference(chosen, expected, {.relative = 1e-6}) == "");
}

TEST_CASE("8- and 16-bit integers are computed in lanes of their own width, and wrap") {
    const Values pattern{-128, 127, 100, -3, 0, 77, -90};
    for (const vg::DType type : {vg::int8, vg::int16}) {
        const double scale = type == vg::int8 ? 1 : 256;
        const Array x = evaluated((stored(repeated(pattern, 301)) * scale).astype(type));
        const Array y = where(x + x + x < 0, abs(x), -x * 3);
        CHECK(mentions(vg::c_source(y), type == vg::int8 ? "i8 " : "i16 "));
        CHECK_FALSE(mentions(vg::c_source(y), "i32"));
        CHECK(difference(y / scale, repeated({-128, -125, -44, 3, 0, 77, 90}, 301)) == "");
    }
}
