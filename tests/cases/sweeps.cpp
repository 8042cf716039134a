// Loops along an axis: their answers, and that each is one kernel.

#include <random>

#include "support.hpp"

namespace {

using Arrays = std::vector<Array>;

Array whole_numbers(const vg::Shape& shape, int seed, vg::DType type = vg::float32) {
    return evaluated(floor(9 * vg::random::Generator(seed).uniform(shape)).astype(type));
}

enum class Style : std::uint8_t { each_step_evaluated, plain_for, indexed };

/// `step(t, state)` takes an integer or an array for t.
Arrays looped(Style style, int steps, const auto& step, Arrays state) {
    if (style == Style::indexed) return vg::iterate_indexed(steps, step, state);
    for (int t = 0; t < steps; ++t) {
        state = step(t, std::move(state));
        if (style == Style::each_step_evaluated) vg::eval(state);
    }
    return state;
}

/// Gives the dispatches that the styles with a loop took at most.
std::int64_t check_styles(int steps, const auto& step, const Arrays& start, Tolerance tolerance = {}) {
    const Arrays expected = looped(Style::each_step_evaluated, steps, step, start);
    std::int64_t most = 0;
    for (const Style style : {Style::plain_for, Style::indexed}) {
        const Meter meter;
        const Arrays results = looped(style, steps, step, start);
        vg::eval(results);
        most = std::max(most, meter.dispatches());
        for (std::size_t k = 0; k < results.size(); ++k)
            CHECK(difference(results[k], values_of(expected[k]), tolerance) == "");
    }
    return most;
}

/// Row `first + rate * t` of array `target` becomes a sum of rows near it.
struct RowAssignment {
    struct Term {
        int array;
        int lag;
    };
    int target = 0;
    int lag = 0;
    std::vector<Term> terms;
};

struct RandomSweep {
    explicit RandomSweep(unsigned seed) : dice(seed) {
        for (int k = roll(3); k >= 0; --k) {
            RowAssignment& assignment = assignments.emplace_back(RowAssignment{roll(2), roll(3) - 1});
            for (int term = roll(3); term >= 0; --term) assignment.terms.push_back({roll(3), roll(5) - 2});
        }
    }
    int roll(unsigned sides) { return static_cast<int>(dice() % sides); }
    int rows() const { return std::abs(rate) * steps + 6; }

    template <class Index>
    Index row(const Index& t, int lag) const {
        return (rate > 0 ? 3 : rows() - 4) + lag + rate * t;
    }

    std::minstd_rand dice;
    int steps = 17 + roll(12);
    int rate = std::array{1, 1, -1, 2}[roll(4)];
    int width = std::array{1, 5, 33, 300}[roll(4)];
    bool by_columns = roll(2) == 0;
    vg::DType type = std::array{vg::float32, vg::int32, vg::float64, vg::int16}[roll(4)];
    std::vector<RowAssignment> assignments;
};

std::vector<Values> swept_on_host(const RandomSweep& sweep, std::vector<Values> arrays) {
    for (int t = 0; t < sweep.steps; ++t) {
        for (const auto& [target, lag, terms] : sweep.assignments) {
            for (int j = 0; j < sweep.width; ++j) {
                const auto at = [&](int row) {
                    return sweep.by_columns ? j * sweep.rows() + row : row * sweep.width + j;
                };
                double total = 1;
                for (const auto& term : terms) total += arrays[term.array][at(sweep.row(t, term.lag))];
                arrays[target][at(sweep.row(t, lag))] = total > 20 ? 3 : total;
            }
        }
    }
    return arrays;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("random sweeps agree with loops on the host") {
    for (unsigned seed = 1; seed <= (on_gl() ? 24U : 60U); ++seed) {
        INFO(seed);
        const RandomSweep sweep(seed * 7919);
        const vg::Shape shape =
            sweep.by_columns ? vg::Shape{sweep.width, sweep.rows()} : vg::Shape{sweep.rows(), sweep.width};
        Arrays start;
        std::vector<Values> values;
        for (int k = 0; k < 3; ++k)
            values.push_back(values_of(start.emplace_back(whole_numbers(shape, k, sweep.type))));
        const auto step = [&](const auto& t, Arrays now) {
            const auto line = [&](Array& a, int lag) {
                return sweep.by_columns ? a(slice(), sweep.row(t, lag)) : a(sweep.row(t, lag));
            };
            now.push_back(start[2]);
            for (const RowAssignment& assignment : sweep.assignments) {
                Array total = vg::ones({}, sweep.type);
                for (const auto& term : assignment.terms) total = total + line(now[term.array], term.lag);
                line(now[assignment.target], assignment.lag) = where(total > 20, 3, total);
            }
            now.pop_back();
            return now;
        };
        const std::vector<Values> expected = swept_on_host(sweep, values);
        for (const Style style : {Style::plain_for, Style::indexed}) {
            const Arrays results = looped(style, sweep.steps, step, {start[0], start[1]});
            CHECK(difference(results[0], expected[0]) == "");
            CHECK(difference(results[1], expected[1]) == "");
        }
    }
}

TEST_SUITE_END();

TEST_CASE("Thomas's elimination is one kernel") {
    const Array d = whole_numbers({101, 170}, 1);
    const auto eliminate = [&](const auto& t, Arrays s) {
        const Array pivot = 3 + s[0](t);
        s[0](t + 1) = -1 / pivot;
        s[1](t + 1) = (d(t + 1) + s[1](t)) / pivot;
        return s;
    };
    // Each state is copied first, since the test keeps it. A plain `for` may leave a step on either side.
    CHECK(check_styles(100, eliminate, {evaluated(vg::zeros_like(d)), d}, {1e-5, 1e-5}) <= 9);
    CHECK(
        mentions(vg::explain(looped(Style::indexed, 100, eliminate, {vg::zeros_like(d), d})[1]), "a sweep"));
}

TEST_CASE("a recurrent cell that keeps its outputs is one kernel, however many steps it has") {
    const Array x = whole_numbers({5000, 3}, 2);
    const auto cell = [&](const Array& t, const Array& h, Array y) {
        const Array next = 0.5 * h + x(t);
        y(t) = next;
        return std::tuple{next, y};
    };
    Values expected = values_of(x);
    for (std::size_t k = 3; k < expected.size(); ++k) expected[k] += 0.5 * expected[k - 3];
    const Meter meter;
    const auto [h, y] = vg::iterate_indexed(5000, cell, vg::zeros({3}), vg::zeros_like(x));
    CHECK(difference(y, expected, {1e-6, 1e-6}) == "");
    CHECK(difference(h, Values(expected.end() - 3, expected.end()), {1e-6, 1e-6}) == "");
    CHECK(meter.dispatches() <= 4);
}

TEST_CASE("rows that do not depend on each other are computed side by side") {
    const Array a = whole_numbers({60, 40}, 3);
    const Array w = whole_numbers({40, 40}, 4);
    const auto check_rows = [&](const vg::Shape& shape, const auto& row) {
        const auto step = [&](const auto& t, Arrays s) {
            s[0](t) = row(t, s[0]);
            return s;
        };
        const Array start = whole_numbers(shape, 5);
        CHECK(check_styles(50, step, {start}, {1e-5, 1e-5}) <= 10);
        CHECK_FALSE(mentions(vg::explain(looped(Style::indexed, 50, step, {start})[0]), "loop"));
    };
    check_rows({60, 40}, [&](const auto& t, const Array& out) { return sqrt(a(59 - t)) + out(t) * w(0); });
    check_rows({60, 40}, [&](const auto& t, const Array& /*out*/) { return a(t) / (1 + sum(a(t + 1))); });
    check_rows({60, 40},
               [&](const auto& t, const Array& /*out*/) { return cumsum(sort(a(t))) + matmul(w, a(t)); });
    check_rows({50}, [&](const auto& t, const Array& out) { return max(a(t)) - out(t) + a(t, 3); });
    check_rows({50, 5, 8}, [&](const auto& t, const Array& /*out*/) {
        return matmul(reshape(roll(a(t), 3), {5, 8}), w(slice(0, 8), slice(0, 8)));
    });
}

TEST_CASE("windows that overlap are taken side by side") {
    const Array x = evaluated(vg::arange(200).astype(vg::float32));
    const Array means = vg::iterate_indexed(
        190,
        [&](const Array& t, Array out) {
            out(t) = mean(vg::dynamic_slice(x, t, 11, 0)) + t;
            return out;
        },
        vg::zeros({190}));
    CHECK_FALSE(mentions(vg::explain(means), "loop"));
    CHECK(difference(means, values_of(2 * vg::arange(190) + 5), {1e-6, 1e-6}) == "");
}

TEST_CASE("a row that needs its neighbours in the row before is no sweep") {
    const auto step = [](const auto& t, Arrays s) {
        s[0](t + 1, slice(1, {})) = (s[0](t, slice(1, {})) + s[0](t, slice(0, -1))) % 7;
        return s;
    };
    check_styles(40, step, {whole_numbers({41, 50}, 6, vg::int32)});
}

TEST_CASE("a long sweep in a plain for stays a loop, though one of its arrays needs nothing of the other") {
    constexpr int height = 1200;
    const Array d = whole_numbers({height, 2000}, 7, vg::int32)(slice(), slice(0, on_gl() ? 200 : 2000));
    for (int run = 0; run < 2; ++run) {
        Array p = vg::zeros_like(d);
        Array q = p;
        const Meter meter;
        for (int i = 1; i < height; ++i) {
            p(i) = p(i - 1) + 1;
            q(i) = (q(i - 1) + p(i - 1) + 0 * d(i)) % 1000;
        }
        CHECK(difference(q(-1), (height - 1) * (height - 2) / 2 % 1000) == "");
        CHECK(meter.dispatches() <= 60);
        if (run == 1) CHECK(meter.new_kernels() == 0);
    }
}
