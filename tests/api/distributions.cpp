#include <cmath>
#include <functional>
#include <numbers>

#include "support.hpp"

TEST_SUITE_BEGIN("distributions");

namespace {

constexpr int draws = 100'000;

/// Kolmogorov's test at a few points, which a right distribution fails once in a million.
void check_shares(const Array& sample, const std::vector<double>& points,
                  const std::function<double(double)>& cdf) {
    const std::vector<double> elements = sample.to_vector<double>();
    for (const double point : points) {
        INFO("at ", point);
        const auto count =
            static_cast<double>(std::ranges::count_if(elements, [&](double x) { return x <= point; }));
        CHECK(std::abs(count / draws - cdf(point)) < 2.7 / std::sqrt(draws));
    }
}

std::function<double(double)> summed(const std::function<double(double)>& log_probability) {
    return [=](double last) {
        double sum = 0;
        for (int k = static_cast<int>(std::max(0.0, last - 20 * std::sqrt(last) - 20)); k <= last; ++k)
            sum += std::exp(log_probability(k));
        return sum;
    };
}

std::vector<double> around(double mean, double deviation) {
    return {std::floor(mean - 1.5 * deviation), std::floor(mean - 0.5 * deviation), std::floor(mean),
            std::floor(mean + deviation), std::floor(mean + 2 * deviation)};
}

}  // namespace

TEST_CASE("real distributions have NumPy's shapes") {
    using std::exp, std::numbers::pi;
    vg::random::Generator rng(3);
    const std::vector<double> positive{0.01, 0.3, 0.8, 2, 5};
    const std::vector<double> signed_points{-4, -1, 0.5, 2, 6};
    check_shares(rng.exponential(2, {draws}), positive, [](double x) { return 1 - exp(-x / 2); });
    check_shares(rng.lognormal(0.5, 2, {draws}), positive,
                 [](double x) { return std::erfc((0.5 - std::log(x)) / std::sqrt(8)) / 2; });
    check_shares(rng.laplace(1, 2, {draws}), signed_points,
                 [](double x) { return x < 1 ? exp((x - 1) / 2) / 2 : 1 - exp((1 - x) / 2) / 2; });
    check_shares(rng.logistic(1, 2, {draws}), signed_points,
                 [](double x) { return 1 / (1 + exp((1 - x) / 2)); });
    check_shares(rng.gumbel(1, 2, {draws}), signed_points, [](double x) { return exp(-exp((1 - x) / 2)); });
    check_shares(rng.rayleigh(2, {draws}), positive, [](double x) { return 1 - exp(-x * x / 8); });
    check_shares(rng.weibull(1.5, {draws}), positive, [](double x) { return 1 - exp(-std::pow(x, 1.5)); });
    check_shares(rng.standard_cauchy({draws}), signed_points,
                 [](double x) { return 0.5 + std::atan(x) / pi; });
    check_shares(rng.gamma(2, 0.5, {draws}), positive,
                 [](double x) { return 1 - exp(-2 * x) * (1 + 2 * x); });
    check_shares(rng.gamma(1e6, 1, {draws}), around(1e6, 1e3),
                 [](double x) { return std::erfc((1e6 - x) / std::sqrt(2e6)) / 2; });
    check_shares(rng.chisquare(1, {draws}), positive, [](double x) { return std::erf(std::sqrt(x / 2)); });
    check_shares(rng.beta(0.2, 1, {draws}), {1e-6, 0.01, 0.3, 0.9},
                 [](double x) { return std::pow(x, 0.2); });
    check_shares(rng.standard_t(2, {draws}), signed_points,
                 [](double x) { return 0.5 + x / (2 * std::sqrt(2 + x * x)); });
    check_shares(rng.dirichlet(vg::array({1.F, 0.5F, 1.5F}), {draws})(slice(), 0), {0.1, 0.5, 0.9},
                 [](double x) { return 1 - (1 - x) * (1 - x); });

    const Array covariance = vg::array({{2.F, -1.F}, {-1.F, 3.F}});
    const Array vectors = rng.multivariate_normal(vg::array({5.F, 0.F}), covariance, {draws});
    CHECK(allclose(cov(vectors, false), covariance, 0, 0.07));
    CHECK(allclose(mean(vectors, 0), vg::array({5.F, 0.F}), 0, 0.03));
}

TEST_CASE("counts have NumPy's distributions") {
    vg::random::Generator rng(4);
    check_shares(rng.geometric(0.2, {draws}), {0, 1, 3, 10}, [](double k) { return 1 - std::pow(0.8, k); });
    for (const double rate : {0.3, 9.9, 10.0, 47.5, 3e7}) {
        const auto cdf = summed([=](double k) { return k * std::log(rate) - rate - std::lgamma(k + 1); });
        check_shares(rng.poisson(rate, {draws}), around(rate, std::sqrt(rate)), cdf);
        check_shares(rng.poisson(vg::full({}, rate), {draws}), around(rate, std::sqrt(rate)), cdf);
    }
    for (const auto& [trials, chance] :
         {std::pair{1, 0.3}, {20, 0.9}, {21, 0.5}, {1000, 0.7}, {100'000'000, 1e-7}}) {
        const auto cdf = summed([n = trials, p = chance](double k) {
            return k > n ? -HUGE_VAL
                         : std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                               k * std::log(p) + (n - k) * std::log1p(-p);
        });
        check_shares(rng.binomial(trials, chance, {draws}),
                     around(trials * chance, std::sqrt(trials * chance * (1 - chance))), cdf);
    }
    CHECK(values(rng.binomial(vg::array({0, 7, 7, 7}), vg::array({0.5F, 0.F, 1.F, 2.F}), {4})) ==
          Values{0, 0, 7, -1});
    CHECK(values(rng.poisson(vg::array({0.F, -1.F}), {2})) == Values{0, -1});
    CHECK_ERROR(rng.poisson(-1, {2}),
                "poisson: the rate is -1, but must be at least 0 and at most 2000000000");
    CHECK_ERROR(rng.beta(0, 1, {2}), "beta: a is 0, but must be above 0");
}

TEST_CASE("choice") {
    vg::random::Generator rng(5);
    const Array p = vg::array({0.1F, 0.F, 0.6F, 0.3F});
    const Array picks = rng.choice(4, {draws}, true, p);
    check_shares(picks, {0, 1, 2}, [](double k) { return k < 2 ? 0.1 : 0.7; });
    CHECK_FALSE(any(picks == 1));
    check_shares(rng.choice(vg::arange(10) * 2, {draws}), {0, 5, 17},
                 [](double x) { return std::floor(x / 2 + 1) / 10; });
    CHECK(unique(rng.choice(100, {5, 10}, false)).size() == 50);
    CHECK(values(sort(rng.choice(4, {3}, false, p))) == Values{0, 2, 3});
    CHECK(rng.choice(vg::eye(3)).shape() == Shape{3});
    CHECK_ERROR(rng.choice(3, {4}, false), "choice: cannot take 4 of 3 things without replacing them");
    CHECK_ERROR(rng.choice(4, {4}, false, p), "choice: fewer than 4 things have a probability above 0");
    CHECK_ERROR(rng.choice(2, {}, true, vg::ones({2})),
                "choice: p must not be negative and must sum to 1, but its least is 1 and its sum 2");
}

TEST_CASE("a draw by rejection differs on each step of a loop") {
    vg::random::Generator rng(6);
    const Array sums = vg::iterate(
        4, [&](const Array& sum) { return sum + rng.gamma(0.5, 1, {draws}); }, vg::zeros({draws}));
    check_shares(sums, {0.5, 2, 4}, [](double x) { return 1 - std::exp(-x) * (1 + x); });
}
