// Sums in bins: their digits, their bits from run to run, and what they cost.

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "support.hpp"

namespace {

std::vector<int> random_bins(int count, int bins) {
    std::mt19937 engine(count);
    std::vector<int> positions(count);
    for (int& position : positions) position = static_cast<int>(engine() % bins);
    return positions;
}

Values tallied(const std::vector<int>& positions, const Values& terms, int bins) {
    std::vector<long double> totals(bins);
    for (std::size_t k = 0; k < terms.size(); ++k) totals[positions[k]] += terms[k];
    return {totals.begin(), totals.end()};
}

}  // namespace

TEST_SUITE_BEGIN("scatters");

TEST_CASE("each bin keeps its digits, whatever the others hold") {
    for (const auto& [count, bins] : {std::pair{40, 7}, {300'000, 5}, {300'000, 3000}, {150'000, 100'000}}) {
        for (const vg::DType type : {vg::float32, vg::float64}) {
            const std::string title = fmt::format("{} terms of {} in {} bins", count, to_string(type), bins);
            INFO(title);
            const std::vector<int> positions = random_bins(count, bins);
            Values terms;
            for (const int bin : positions)
                terms.push_back(
                    std::ldexp((bin % 2 == 0 ? 1 : -1) / (1.0 + static_cast<double>(terms.size() % 977)),
                               bin % 7 * 30 - 90));
            const Array values = stored(terms, type);
            CHECK(difference(scatter_add(vg::zeros({bins}, type), vg::array(positions), values),
                             tallied(positions, values_of(values), bins),
                             {.relative = type == vg::float32 ? 2e-7 : 1e-13}) == "");
        }
    }
}

TEST_CASE("a bin's sum is NumPy's with infinities, NaN and the largest numbers") {
    const Array positions = vg::array({0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 7, 7});
    const Values terms{infinity,  1,       -infinity, 1, infinity, -infinity, not_a_number,
                       -infinity, 0x1p126, 0x1p126,   3, -3,       0,         0};
    for (const vg::DType type : {vg::float32, vg::float64}) {
        CHECK(difference(scatter_add(vg::ones({8}, type), positions, stored(terms, type)),
                         {infinity, -infinity, not_a_number, not_a_number, 0x1p127, 1, 1, 1}) == "");
    }
}

TEST_CASE("sums of 64-bit integers carry between their words") {
    constexpr int count = 200'000;
    for (const int bins : {3, 50'000}) {
        const std::vector<int> positions = random_bins(count, bins);
        Values terms;
        for (int k = 0; k < count; ++k) terms.push_back(k % 3 == 0 ? -4e9 - k : 3e9 + k);
        CHECK(difference(scatter_add(vg::zeros({bins}, vg::int64), vg::array(positions),
                                     vg::array(std::vector<std::int64_t>(terms.begin(), terms.end()))),
                         tallied(positions, terms, bins)) == "");
    }
}

TEST_CASE("a scatter with heavy collisions has the same bits on each of 100 runs" * slow) {
    constexpr int count = 1 << 18;
    const Array terms = evaluated(exp(8 * vg::random::Generator(3).normal({count})) * sin(vg::arange(count)));
    for (const int bins : {11, 20'000}) {
        const Array positions = vg::array(random_bins(count, bins));
        const Values first = values_of(scatter_add(vg::zeros({bins}), positions, terms));
        int differing = 0;
        for (int run = 1; run < 100; ++run)
            differing += values_of(scatter_add(vg::zeros({bins}), positions, terms)) != first ? 1 : 0;
        CHECK(differing == 0);
    }
}

TEST_CASE("adding rows to bins sorts nothing, and stores no positions") {
    const Array labels = vg::array(random_bins(5000, 32));
    const Array rows = evaluated(vg::ones({5000, 16}));
    const Array sums = scatter_add(vg::zeros({32, 16}), labels, 2 * rows);
    CHECK_FALSE(mentions(vg::explain(sums), "sort"));
    CHECK_FALSE(mentions(vg::explain(sums), "reshaped"));
    CHECK(sum(sums).item<float>() == 2 * 5000 * 16);
}

TEST_CASE("a loop sorts constant positions once, however uneven the bins are") {
    constexpr int steps = 16;
    constexpr int bins = 6000;
    // One bin spans many tiles, some a few, and a long run of bins is empty.
    std::vector<int> positions = random_bins(60'000, bins / 3);
    for (std::size_t k = 0; k < positions.size(); k += 2)
        positions[k] = k % 6 == 0 ? 2990 + static_cast<int>(k % 5) : 17;
    const std::vector<int> sources = random_bins(60'000, bins);
    Values weights;
    for (int k = 0; k < 60'000; ++k) weights.push_back((k % 7 + 1) / 65536.0);
    Values expected(bins, 1);
    for (int step = 0; step < steps; ++step) {
        Values terms;
        for (std::size_t k = 0; k < weights.size(); ++k) terms.push_back(weights[k] * expected[sources[k]]);
        const Values sums = tallied(positions, terms, bins);
        for (int bin = 0; bin < bins; ++bin) expected[bin] += sums[bin];
    }

    for (const vg::DType type : {vg::float32, vg::float64}) {
        const Array rows = vg::array(positions, {600, 100});
        const Array columns = vg::array(sources, {600, 100});
        const Array values = evaluated(reshape(stored(weights, type), {600, 100}));
        const auto by_formula = [&](const Array& x) { return scatter_add(x, rows, values * x(columns)); };
        const auto by_view = [&](const Array& x) {
            return scatter_add(x, rows, flip(flip(values, 0) * x(flip(columns, 0)), 0));
        };
        const Tolerance tolerance{.relative = type == vg::float32 ? 2e-5 : 1e-13};
        Array plain = vg::ones({bins}, type);
        for (int step = 0; step < 2 * steps; ++step) plain = by_formula(plain);
        const Array traced = vg::iterate(steps, by_formula, vg::ones({bins}, type));
        for (const std::string& plan : {vg::explain(plain), vg::explain(traced)}) {
            CHECK(mentions(plan, "segmented sum"));
            CHECK(plan.rfind("sort over") < plan.find("a loop of"));
        }
        CHECK(difference(traced, expected, tolerance) == "");
        CHECK(difference(vg::iterate(steps, by_view, vg::ones({bins}, type)), expected, tolerance) == "");
        CHECK(difference(vg::iterate(steps, by_formula, traced), values_of(plain), tolerance) == "");
    }
}

TEST_CASE("a loop's constant bins may be out of a histogram's range, or its terms not finite") {
    const Array x = stored({-1, 0.5, 0.5, 1.5, 7, 2.5, not_a_number});
    const Array weights = stored({infinity, 1, 2, infinity, 4, -1, 1});
    const auto step = [&](const Array& sums, const Array& scale) {
        return std::tuple{sums + histogram(x, 4, {0, 4}, scale * weights).first, scale + 1};
    };
    CHECK(difference(std::get<0>(vg::iterate(20, step, vg::zeros({4}), vg::ones({}))),
                     {630, infinity, -210, 0}) == "");
}

TEST_CASE("what an inner loop sorts leaves the outer loop too") {
    const Array positions = vg::array(random_bins(500, 50));
    const auto inner = [&](const Array& x) { return scatter_add(x, positions, 0.001 * x(positions)); };
    const Array result = vg::iterate(
        3, [&](const Array& x) { return vg::iterate(16, inner, 0.5 * x); }, vg::ones({50}));
    const std::string plan = vg::explain(result);
    CHECK(plan.rfind("sort over") < plan.find("a loop of"));
    Values expected = tallied(random_bins(500, 50), Values(500, 0.001), 50);
    for (double& each : expected) each = std::pow(1 + each, 48) / 8;
    CHECK(difference(result, expected, {.relative = 1e-5}) == "");
}

TEST_CASE("scatters in a row are one sum, and equal terms are only counted") {
    const std::vector<int> cells = random_bins(10'001, 99);
    const Array left = vg::array(cells);
    const Array share = evaluated(vg::full({10'001}, 0.25));
    const Values counts = tallied(cells, Values(cells.size(), 1), 100);
    Values charge(100);
    for (int cell = 0; cell < 100; ++cell)
        charge[cell] = 0.75 * counts[cell] + (cell > 0 ? 0.25 * counts[cell - 1] : 0);
    const Array half_way = scatter_add(vg::zeros({100}), left, 1 - share);
    CHECK(difference(scatter_add(half_way, left + 1, share), charge) == "");
    CHECK(sum(half_way).item<double>() == 0.75 * 10'001);

    const Meter meter;
    CHECK(difference(scatter_add(vg::zeros({100}), left, 1.0), counts) == "");
    CHECK(meter.dispatches() <= 4);
    CHECK(difference(scatter_add(vg::ones({3}), vg::array({0, 0, 2}), infinity), {infinity, 1, infinity}) ==
          "");
}

TEST_CASE("many assignments to few places keep their order") {
    constexpr int count = 400'000;
    const std::vector<int> positions = random_bins(count, 5000);
    Values last(5000);
    for (int k = 0; k < count; ++k) last[positions[k]] = k;
    Array a = vg::zeros({5000}, vg::int32);
    a(vg::array(positions)) = vg::arange(count);
    CHECK(difference(a, last) == "");
}

TEST_CASE("bincount and histogram have a known size in a loop") {
    const auto step = [](const Array& x, const Array& /*counts*/, const Array& /*weights*/) {
        return std::tuple{x + 1, bincount(x, 6), histogram(x, 2, {0, 6}, 0.5 * x).first};
    };
    const auto run = [&](const Array& start) {
        return vg::iterate(3, step, start, vg::zeros({6}, vg::int32), vg::zeros({2}));
    };
    const auto [x, counts, weights] = run(vg::array({0, 3, 3}));
    CHECK(difference(counts, {0, 0, 1, 0, 0, 2}) == "");
    CHECK(difference(weights, {1, 5}) == "");
    CHECK_THROWS_WITH(values_of(std::get<1>(run(vg::array({0, 4, 3})))),
                      doctest::Contains("size 6: it holds 6"));
    CHECK_THROWS_WITH(values_of(std::get<1>(run(vg::array({-1, 0, 3})))),
                      doctest::Contains("size 6: it holds -1"));
    CHECK_THROWS_WITH(vg::iterate(
                          2, [](const Array& a) { return bincount(a); }, vg::array({0, 1})),
                      doctest::Contains("needs a minlength"));
}

TEST_CASE("a long running sum is accurate, and on the CPU never falls if no term is negative") {
    constexpr int count = 1'000'003;
    for (const vg::DType type : {vg::float32, vg::float64}) {
        const Array terms = evaluated(where(vg::arange(count) % 4 == 3, 0.1, 0).astype(type));
        const Array sums = evaluated(cumsum(terms));
        if (!on_gl()) CHECK(vg::all(diff(sums) >= 0).item<bool>());
        CHECK(sums(-1).item<double>() == near(terms(3).item<double>() * 250'000, 2e-6));
        CHECK(sums(500'001).item<double>() == near(terms(3).item<double>() * 125'000, 2e-6));
    }
}

TEST_SUITE_END();
