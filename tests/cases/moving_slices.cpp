// Slices that move or shrink with a loop's step: their answers, and how few plans they need.

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <sstream>

#include "support.hpp"

namespace {

using vg::newaxis;
const slice whole;

/// On all devices so far.
int plans_made() {
    std::istringstream report(vg::report());
    int plans = 0;
    for (std::string word; report >> word;) {
        int count = 0;
        if (word == "plans:" && report >> count) plans += count;
    }
    return plans;
}

/// Whole numbers below `limit`, in no order.
Values scattered(int count, int limit, std::uint32_t seed = 1) {
    std::mt19937 random(seed);
    Values values(count);
    for (double& value : values) value = static_cast<double>(random() % limit);
    return values;
}

using MatrixStep = std::function<void(Array& a, int k, int n)>;

void relax(Array& d, int k, int /*n*/) { d = vg::minimum(d, d(whole, k, newaxis) + d(k)); }
void relax_by_slices(Array& d, int k, int /*n*/) {
    const Array through = d(whole, slice(k, k + 1)) + d(slice(k, k + 1), whole);
    d = vg::where(through < d, through, d);
}

void eliminate(Array& a, int k, int n) {
    const slice rest(k + 1, n);
    a(rest, k) /= a(k, k);
    a(rest, rest) -= vg::outer(a(rest, k), a(k, rest));
}
void eliminate_by_name(Array& a, int k, int n) {
    const slice rest(k + 1, n);
    const Array factors = a(rest, k) / a(k, k);
    a(rest, rest) = a(rest, rest) - factors(whole, newaxis) * a(k, rest);
    a(rest, k) = factors;
}

/// Runs `steps` steps on a matrix, and checks that they need few plans.
Array run_in_few_plans(const MatrixStep& step, const Values& matrix, int n, int steps, bool evaluates) {
    Array a = evaluated(vg::reshape(stored(matrix), {n, n}));
    const int before = plans_made();
    for (int k = 0; k < steps; ++k) {
        step(a, k, n);
        if (evaluates) vg::eval(a);
    }
    vg::eval(a);
    CHECK(plans_made() - before <= 6);
    return a;
}

/// Dijkstra's lengths of the shortest paths of at least one edge.
Values distances_from(int source, const Values& lengths, int n) {
    Values distances(lengths.begin() + std::ptrdiff_t{source} * n,
                     lengths.begin() + std::ptrdiff_t{source + 1} * n);
    std::vector<int> open(n);
    std::iota(open.begin(), open.end(), 0);
    while (!open.empty()) {
        const int nearest = std::ranges::min(open, {}, [&](int node) { return distances[node]; });
        std::erase(open, nearest);
        for (const int node : open)
            distances[node] = std::min(distances[node], distances[nearest] + lengths[nearest * n + node]);
    }
    return distances;
}

void check_shortest_paths(int n, const MatrixStep& step, bool evaluates) {
    const Values lengths = scattered(n * n, 100'000);
    const Array result = run_in_few_plans(step, lengths, n, n, evaluates);
    for (int source = 0; source < n; source += n / 16)
        CHECK(difference(result(source), distances_from(source, lengths, n)) == "");
}

/// Multiplies by the columns from `first(i)` up to `last(i)` of each row i.
Values product(const Values& matrix, const Values& x, const auto& first, const auto& last) {
    const auto n = static_cast<int>(x.size());
    Values y(n);
    for (int i = 0; i < n; ++i) {
        for (int j = first(i); j < last(i); ++j) y[i] += matrix[i * n + j] * x[j];
    }
    return y;
}

void check_factors(int n, const MatrixStep& step, bool evaluates) {
    Values a = scattered(n * n, 10);
    for (int k = 0; k < n; ++k) a[k * n + k] += 10 * n;
    const Values factors = values_of(run_in_few_plans(step, a, n, n - 1, evaluates));
    const auto start = [](int /*row*/) { return 0; };
    const auto end = [n](int /*row*/) { return n; };
    const Values x = counting(n, 1);
    const Values upper = product(factors, x, std::identity(), end);
    Values both = product(factors, upper, start, std::identity());
    for (int i = 0; i < n; ++i) both[i] += upper[i];
    CHECK(difference(both, product(a, x, start, end), {.relative = 1e-5}) == "");
}

/// A number that changes steadily with the step.
struct Steady {
    int at(int step) const { return first + rate * step; }

    int first;
    int rate;
};

/// Random statements on two matrices of integers, each done by the library and by loops.
class RandomLoop {
public:
    static constexpr int side = 48;
    static constexpr int steps = 20;

    explicit RandomLoop(std::uint32_t seed) : random_(seed) {
        for (int k = 0; k < 2; ++k) {
            const Values values = scattered(side * side, 100, seed + k);
            expected_[k].assign(values.begin(), values.end());
            arrays_[k] = evaluated(vg::reshape(stored(values, vg::uint32), {side, side}));
        }
        for (int count = between(1, 3); count > 0; --count) statements_.push_back(random_statement());
    }

    void check() {
        const int evaluates_every = std::array{1, 3, steps}[between(0, 2)];
        for (int step = 0; step < steps; ++step) {
            for (const Statement& statement : statements_) {
                run(statement, step);
                run_by_hand(statement, step);
            }
            if ((step + 1) % evaluates_every == 0) vg::eval(arrays_[0], arrays_[1]);
        }
        for (int k = 0; k < 2; ++k) CHECK((arrays_[k].to_vector<std::uint32_t>() == expected_[k]));
    }

private:
    enum class Form : std::uint8_t {
        plain,
        transposed,
        outer,
        row_sums,
        column_sums,
        total,
        ramp,
        padded,
        count
    };

    struct Window {
        int matrix;
        Steady row;
        Steady column;
    };

    /// target = 3 * first + a form of second, + the step.
    struct Statement {
        Form form;
        Steady height;
        Steady width;
        Window target;
        Window first;
        Window second;
    };

    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    /// One that stays from `low` to `high`.
    Steady steady(int low, int high) {
        const int rate = between(-1, 1);
        return {between(low, high - std::abs(rate) * steps) + (rate < 0 ? steps : 0), rate};
    }

    Statement random_statement() {
        const auto window = [&] { return Window{between(0, 1), steady(0, side / 2), steady(0, side / 2)}; };
        Statement statement{static_cast<Form>(between(0, static_cast<int>(Form::count) - 1)),
                            steady(1, side / 2),
                            steady(1, side / 2),
                            window(),
                            window(),
                            window()};
        if (between(0, 1) == 0) statement.first = statement.target;
        return statement;
    }

    Array part(const Window& window, int step, int height, int width) const {
        const int row = window.row.at(step);
        const int column = window.column.at(step);
        return arrays_[window.matrix](slice(row, row + height), slice(column, column + width));
    }

    Array formed(const Statement& statement, int step, int height, int width) const {
        const Window& window = statement.second;
        Array second = part(window, step, height, width);
        switch (statement.form) {
            case Form::transposed: return vg::transpose(part(window, step, width, height));
            case Form::outer: return vg::outer(second(whole, 0), second(0));
            case Form::row_sums: return vg::sum(second, 1, vg::keepdims).astype(vg::uint32);
            case Form::column_sums: return vg::sum(second, 0).astype(vg::uint32);
            case Form::total: return vg::sum(second).astype(vg::uint32);
            case Form::ramp: return second + vg::arange(width).astype(vg::uint32);
            case Form::padded: {
                const int row = window.row.at(step);
                const int column = window.column.at(step);
                return vg::pad(arrays_[window.matrix], 1)(slice(row, row + height),
                                                          slice(column, column + width));
            }
            default: return second;
        }
    }

    void run(const Statement& statement, int step) {
        const int height = statement.height.at(step);
        const int width = statement.width.at(step);
        const Array value =
            3 * part(statement.first, step, height, width) + formed(statement, step, height, width) + step;
        const int row = statement.target.row.at(step);
        const int column = statement.target.column.at(step);
        arrays_[statement.target.matrix](slice(row, row + height), slice(column, column + width)) = value;
    }

    void run_by_hand(const Statement& statement, int step) {
        const int height = statement.height.at(step);
        const int width = statement.width.at(step);
        const auto before = expected_;
        const auto at = [&](const Window& window, int i, int j) -> std::uint32_t {
            const int row = window.row.at(step) + i;
            const int column = window.column.at(step) + j;
            return row < 0 || column < 0 ? 0 : before[window.matrix][row * side + column];
        };
        const auto sum = [&](int top, int bottom, int left, int right) {
            std::uint32_t total = 0;
            for (int i = top; i < bottom; ++i) {
                for (int j = left; j < right; ++j) total += at(statement.second, i, j);
            }
            return total;
        };
        const std::uint32_t total = sum(0, height, 0, width);
        const auto formed_at = [&](int i, int j) {
            switch (statement.form) {
                case Form::transposed: return at(statement.second, j, i);
                case Form::outer: return at(statement.second, i, 0) * at(statement.second, 0, j);
                case Form::row_sums: return sum(i, i + 1, 0, width);
                case Form::column_sums: return sum(0, height, j, j + 1);
                case Form::total: return total;
                case Form::ramp: return at(statement.second, i, j) + j;
                case Form::padded: return at(statement.second, i - 1, j - 1);
                default: return at(statement.second, i, j);
            }
        };
        const Window& target = statement.target;
        for (int i = 0; i < height; ++i) {
            for (int j = 0; j < width; ++j)
                expected_[target.matrix][(target.row.at(step) + i) * side + target.column.at(step) + j] =
                    3 * at(statement.first, i, j) + formed_at(i, j) + step;
        }
    }

    std::mt19937 random_;
    std::array<Array, 2> arrays_;
    std::array<std::vector<std::uint32_t>, 2> expected_;
    std::vector<Statement> statements_;
};

}  // namespace

TEST_CASE("Floyd-Warshall and LU on 64 x 64 make a handful of plans, even with an evaluation in each step") {
    for (const bool evaluates : {false, true}) {
        INFO("evaluates ", evaluates);
        for (const auto step : {relax, relax_by_slices}) check_shortest_paths(64, step, evaluates);
        for (const auto step : {eliminate, eliminate_by_name}) check_factors(64, step, evaluates);
    }
}

TEST_CASE("Floyd-Warshall and LU on 1024 x 1024 make a handful of plans" * slow) {
    check_shortest_paths(1024, relax, false);
    check_factors(1024, eliminate, false);
}

TEST_CASE("a loop over elements makes a handful of plans, however long it is") {
    constexpr int length = 5000;
    const Values values = scattered(length, 10);
    Array x = stored(values);
    const int before = plans_made();
    for (int i = 1; i < length; ++i) x(i) += x(i - 1);
    Values expected(length);
    std::partial_sum(values.begin(), values.end(), expected.begin());
    CHECK(difference(x, expected) == "");
    CHECK(plans_made() - before <= 6);
}

TEST_CASE("reading the elements of a matrix one by one makes a handful of plans") {
    const Values values = scattered(15 * 17, 100);
    const Array a = evaluated(vg::reshape(stored(values), {15, 17}));
    const int before = plans_made();
    Values read;
    for (int i = 0; i < 15; ++i) {
        for (int j = 0; j < 17; ++j) read.push_back((a(i, j) + 0).item<double>());
    }
    CHECK(read == values);
    CHECK(plans_made() - before <= 6);
}

TEST_CASE("sums of a growing slice, and slices that are kept from one evaluation to the next") {
    constexpr int length = 700;
    const Array x = stored(counting(length));
    const int before = plans_made();
    Values sums;
    Values expected;
    for (int k = 1; k < length; ++k) {
        const Array tail = evaluated(x(slice(k, length)) * 2);
        sums.push_back((vg::sum(x(slice(0, k))) + vg::sum(tail - x(slice(k, length)))).item<double>());
        expected.push_back(length * (length - 1) / 2.0);
    }
    CHECK(sums == expected);
    CHECK(plans_made() - before <= 16);
}

TEST_CASE("long sums of a shrinking slice") {
    constexpr int length = 300'000;
    constexpr int stride = 9'999;
    const Array x = evaluated(vg::ones({length, 3}));
    Array sums = vg::zeros({30, 3});
    Values expected;
    for (int k = 0; k < 30; ++k) {
        sums(k) = vg::sum(x(slice(k * stride, length)), 0);
        expected.insert(expected.end(), 3, length - k * stride);
    }
    CHECK(difference(sums, expected) == "");
}

TEST_CASE("a slice at the step number is a view that moves, with no check on the device") {
    constexpr int rows = 40;
    const Array a = evaluated(vg::reshape(stored(counting(rows * 6)), {rows, 6}));
    const Array total = vg::iterate_indexed(
        rows, [&](const Array& t, const Array& sum) { return sum + a(t) - 2 * a(-1 - t); }, vg::zeros({6}));
    CHECK(vg::explain(total).find("pointwise") != std::string::npos);
    Values expected;
    for (int j = 0; j < 6; ++j) expected.push_back(-rows * (3.0 * (rows - 1) + j));
    CHECK(difference(total, expected) == "");

    const Array running = vg::iterate_indexed(
        rows - 1,
        [](const Array& t, Array x) {
            x(t + 1) += x(t);
            return x;
        },
        a);
    const Array doubled = vg::iterate_indexed(
        3,
        [](const Array& t, const Array& x) {
            return vg::dynamic_update(x, 2 * t, 2 * vg::dynamic_slice(x, 2 * t, 2, 1), 1);
        },
        a);
    for (const Array& result : {running, doubled})
        CHECK(vg::explain(result).find("scatter") == std::string::npos);
    CHECK(difference(running, values_of(vg::cumsum(a, 0))) == "");
    CHECK(difference(doubled, values_of(2 * a)) == "");

    const Array beyond = vg::iterate_indexed(
        rows, [&](const Array& t, const Array& sum) { return sum + a(t + 1); }, vg::zeros({6}));
    CHECK_THROWS_WITH_AS(values_of(beyond), doctest::Contains("out of range for an axis of size 40"),
                         vg::Error);
}

TEST_CASE("random loops over moving slices equal loops over their elements" * slow) {
    for (std::uint32_t seed = 0; seed < (on_gl() ? 25U : 150U); ++seed) {
        INFO("seed ", seed);
        RandomLoop(seed).check();
    }
}
