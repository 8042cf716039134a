// A parameter that is a number is checked. Where one that is an array is out of range, the draw is NaN, or -1
// for a count.

#include <cmath>
#include <limits>
#include <numbers>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/random/draw.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/grad.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/linalg.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/random.hpp"

namespace vgpu::random {

using namespace frontend;

namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double greatest_count = 2e9;
constexpr double above_zero = std::numeric_limits<float>::min();

/// A draw in the type that its formulas need.
class Sampler {
public:
    Sampler(const Draw& draw, DType type)
        : draw_(draw), type_(type), wide_(type == float16 ? float32 : type) {
        if (!ir::is_float(type)) fail("{}: the type must be a float, not {}", draw.name(), to_string(type));
    }

    Array any_number(const Operand& x) const { return draw_.parameter(x, wide_); }

    Array number_from(std::string_view what, const Operand& x, double least,
                      double greatest = unbounded) const {
        Array a = any_number(x);
        if (Access::array(x) != nullptr) return where((a >= least) & (a <= greatest), a, NAN);
        if (const double number = Access::scalar(x).real; !(number >= least && number <= greatest)) {
            fail("{}: {} is {}, but must be {}{}", draw_.name(), what, number,
                 least > 0 ? "above 0" : "at least 0",
                 greatest < unbounded ? fmt::format(" and at most {}", greatest) : "");
        }
        return a;
    }

    Array fractions() { return draw_.fractions(wide_); }
    Array exponentials() { return draw_.exponentials(wide_); }
    Array normals() { return draw_.normals(wide_); }
    Array filled(double number) const { return draw_.filled(number, wide_); }
    Array result(const Array& a) const { return a.astype(type_); }

    /// The first of so many tries that is accepted. A try gives a value and whether it is, and so seldom none
    /// is that no program will see it.
    Array first_accepted(int tries, const auto& attempt) const {
        const auto try_again = [&](const Array& kept) {
            const auto [value, is_accepted] = attempt();
            return where(isnan(kept) & is_accepted, value, kept);
        };
        const Array found = iterate(tries, try_again, filled(NAN));
        return where(isnan(found), 0, found);
    }

    /// Marsaglia and Tsang's method. It gives logarithms, since the numbers for a small shape may vanish.
    Array logs_of_gammas(const Array& shape) {
        if (Tape::any_has(shape))
            fail("{}: a draw has no gradient with respect to the distribution's shape: use stop_gradient",
                 draw_.name());
        const Array d = where(shape < 1, shape + 1, shape) - 1.0 / 3;
        const Array cube_root_logs = first_accepted(8, [&] {
            const Array x = normals();
            const Array y = x / sqrt(9 * d);
            return std::pair{log1p(y),
                             -exponentials() < 0.5 * x * x + d * (3 * (log1p(y) - y) - y * y * (3 + y))};
        });
        return log(d) + 3 * cube_root_logs - where(shape < 1, exponentials() / shape, 0);
    }

private:
    Draw draw_;
    DType type_;
    DType wide_;
};

/// The logarithm of Poisson's probability for the count mean + excess, in a form in which nothing large
/// cancels.
Array log_of_poisson(const Array& mean, const Array& excess) {
    const Array k = mean + excess;
    const Array stirling = (1.0 / 12 - (1.0 / 360 - 1 / (1260 * k * k)) / (k * k)) / k;
    return where(k < 0.5, -mean,
                 excess - k * log1p(excess / mean) - 0.5 * log(2 * std::numbers::pi * k) - stirling);
}

/// The hat of Hörmann's transformed rejection, whose constants he gives for Poisson's and the binomial
/// distribution.
struct Hat {
    Array a;
    Array b;
    Array centre;      ///< Beyond the mean.
    Array log_height;  ///< Relative to the probabilities.
};

/// A distribution of counts from 0 up to `greatest`.
struct Counts {
    Array mean;
    Array greatest;
    Array probability_of_zero;
    std::function<Array(const Array& count)> ratio_to_next;
    std::function<Array(const Array& excess)> log_probability;
    Hat hat;
};

Array by_inversion(Sampler& sampler, const Counts& counts) {
    constexpr int most_steps = 48;
    const auto pass_one = [&](const Array& count, const Array& probability, const Array& rest) {
        // Rounding may leave a little of the fraction beyond the whole tail.
        const Array goes_on = (rest >= probability) & (probability > 1e-9) & (count < counts.greatest);
        return std::tuple{count + goes_on, where(goes_on, probability * counts.ratio_to_next(count), 0),
                          rest - probability};
    };
    const Array zeros = sampler.filled(0);
    return std::get<0>(
               iterate(most_steps, pass_one, zeros, zeros + counts.probability_of_zero, sampler.fractions()))
        .astype(int32);
}

Array by_rejection(Sampler& sampler, const Counts& counts) {
    const Array whole = floor(counts.mean);
    const Array fraction = counts.mean - whole;
    const Hat& hat = counts.hat;
    const Array offsets = sampler.first_accepted(20, [&] {
        const Array u = sampler.fractions() - 0.5;
        const Array edge = 0.5 - abs(u);
        const Array offset = floor((2 * hat.a / edge + hat.b) * u + fraction + hat.centre);
        const Array level = hat.log_height - sampler.exponentials() - log(hat.a / (edge * edge) + hat.b);
        return std::pair{offset, (whole + offset >= 0) & (whole + offset <= counts.greatest) &
                                     (level <= counts.log_probability(offset - fraction))};
    });
    return whole.astype(int32) + offsets.astype(int32);
}

Array draw_counts(Sampler& sampler, const Counts& counts, double known_mean) {
    constexpr double least_for_rejection = 10;
    if (!std::isnan(known_mean))
        return known_mean < least_for_rejection ? by_inversion(sampler, counts)
                                                : by_rejection(sampler, counts);
    const Array small = by_inversion(sampler, counts);
    return where(isnan(counts.mean), -1,
                 where(counts.mean < least_for_rejection, small, by_rejection(sampler, counts)));
}

/// NaN for an array.
double known(const Operand& x) { return Access::array(x) == nullptr ? Access::scalar(x).real : std::nan(""); }

}  // namespace

Array Generator::exponential(const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"exponential", seed_, draws_++, shape, {scale}}, type);
    return sampler.result(sampler.number_from("the scale", scale, 0) * sampler.exponentials());
}

Array Generator::lognormal(const Operand& mean, const Operand& sigma, const Shape& shape, DType type) {
    Sampler sampler({"lognormal", seed_, draws_++, shape, {mean, sigma}}, type);
    return sampler.result(
        exp(sampler.any_number(mean) + sampler.number_from("sigma", sigma, 0) * sampler.normals()));
}

Array Generator::laplace(const Operand& location, const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"laplace", seed_, draws_++, shape, {location, scale}}, type);
    const Array sizes = sampler.exponentials();
    return sampler.result(sampler.any_number(location) + sampler.number_from("the scale", scale, 0) *
                                                             copysign(sizes, sampler.fractions() - 0.5));
}

Array Generator::logistic(const Operand& location, const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"logistic", seed_, draws_++, shape, {location, scale}}, type);
    return sampler.result(sampler.any_number(location) +
                          sampler.number_from("the scale", scale, 0) * log(expm1(sampler.exponentials())));
}

Array Generator::gumbel(const Operand& location, const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"gumbel", seed_, draws_++, shape, {location, scale}}, type);
    return sampler.result(sampler.any_number(location) -
                          sampler.number_from("the scale", scale, 0) * log(sampler.exponentials()));
}

Array Generator::rayleigh(const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"rayleigh", seed_, draws_++, shape, {scale}}, type);
    return sampler.result(sampler.number_from("the scale", scale, 0) * sqrt(2 * sampler.exponentials()));
}

Array Generator::weibull(const Operand& a, const Shape& shape, DType type) {
    Sampler sampler({"weibull", seed_, draws_++, shape, {a}}, type);
    return sampler.result(pow(sampler.exponentials(), 1 / sampler.number_from("a", a, above_zero)));
}

Array Generator::standard_cauchy(const Shape& shape, DType type) {
    Sampler sampler({"standard_cauchy", seed_, draws_++, shape}, type);
    return sampler.result(tan(std::numbers::pi * (sampler.fractions() - 0.5)));
}

Array Generator::gamma(const Operand& k, const Operand& scale, const Shape& shape, DType type) {
    Sampler sampler({"gamma", seed_, draws_++, shape, {k, scale}}, type);
    return sampler.result(sampler.number_from("the scale", scale, 0) *
                          exp(sampler.logs_of_gammas(sampler.number_from("k", k, 0))));
}

Array Generator::beta(const Operand& a, const Operand& b, const Shape& shape, DType type) {
    Sampler sampler({"beta", seed_, draws_++, shape, {a, b}}, type);
    const Array first = sampler.logs_of_gammas(sampler.number_from("a", a, above_zero));
    return sampler.result(sigmoid(first - sampler.logs_of_gammas(sampler.number_from("b", b, above_zero))));
}

Array Generator::chisquare(const Operand& degrees, const Shape& shape, DType type) {
    Sampler sampler({"chisquare", seed_, draws_++, shape, {degrees}}, type);
    return sampler.result(2 * exp(sampler.logs_of_gammas(
                                  0.5 * sampler.number_from("the degrees of freedom", degrees, above_zero))));
}

Array Generator::standard_t(const Operand& degrees, const Shape& shape, DType type) {
    Sampler sampler({"standard_t", seed_, draws_++, shape, {degrees}}, type);
    const Array half = 0.5 * sampler.number_from("the degrees of freedom", degrees, above_zero);
    const Array normals = sampler.normals();
    return sampler.result(normals * sqrt(half) * exp(-0.5 * sampler.logs_of_gammas(half)));
}

Array Generator::dirichlet(const Array& alpha, const Shape& shape, DType type) {
    check_axes_between("dirichlet", alpha, 1, 1);
    Sampler sampler({"dirichlet", seed_, draws_++, followed_by(shape, shape_of(alpha)), {alpha}}, type);
    return sampler.result(softmax(sampler.logs_of_gammas(sampler.number_from("alpha", alpha, above_zero))));
}

Array Generator::multivariate_normal(const Array& mean, const Array& covariance, const Shape& shape,
                                     DType type) {
    constexpr Name name = "multivariate_normal";
    if (mean.ndim() != 1 || shape_of(covariance) != Shape{mean.size(), mean.size()})
        fail("{}: takes a vector and a square matrix of its size, but the shapes are {} and {}", name,
             to_string(shape_of(mean)), to_string(shape_of(covariance)));
    Sampler sampler({name, seed_, draws_++, followed_by(shape, shape_of(mean)), {mean, covariance}}, type);
    const Array normals = sampler.normals();
    return sampler.result(sampler.any_number(mean) +
                          matmul(normals, transpose(linalg::cholesky(covariance)).astype(type_of(normals))));
}

Array Generator::geometric(const Operand& p, const Shape& shape) {
    Sampler sampler({"geometric", seed_, draws_++, shape, {p}}, float32);
    const Array tries =
        maximum(ceil(sampler.exponentials() / -log1p(-sampler.number_from("p", p, above_zero, 1))), 1);
    return where(isnan(tries), -1, minimum(tries, greatest_count)).astype(int32);
}

Array Generator::poisson(const Operand& rate, const Shape& shape) {
    Sampler sampler({"poisson", seed_, draws_++, shape, {rate}}, float32);
    const Array mean = stop_gradient(sampler.number_from("the rate", rate, 0, greatest_count));
    const Array b = 0.931 + 2.53 * sqrt(mean);
    const Counts counts{
        .mean = mean,
        .greatest = sampler.any_number(unbounded),
        .probability_of_zero = exp(-mean),
        .ratio_to_next = [&](const Array& k) { return mean / (k + 1); },
        .log_probability = [&](const Array& excess) { return log_of_poisson(mean, excess); },
        .hat = {-0.059 + 0.02483 * b, b, sampler.any_number(0.43), log(1.1239 + 1.1328 / (b - 3.4))}};
    return draw_counts(sampler, counts, known(rate));
}

Array Generator::binomial(const Operand& trials, const Operand& probability, const Shape& shape) {
    if (ir::is_inexact(common_type(trials))) fail("binomial: the number of trials must be an integer");
    const Draw draw("binomial", seed_, draws_++, shape, {trials, probability});
    Sampler sampler(draw, float32);
    const Array n = sampler.number_from("the number of trials", trials, 0, greatest_count);
    const Array given = stop_gradient(sampler.number_from("p", probability, 0, 1));
    // The rarer outcome is counted. The host keeps the digits of a p near 1.
    const double known_p = std::min(known(probability), 1 - known(probability));
    const Array p = std::isnan(known_p) ? minimum(given, 1 - given) : sampler.any_number(known_p);
    const Array mean = n * p;
    const Array deviation = sqrt(mean * (1 - p));
    const Array b = 1.15 + 2.53 * deviation;
    const auto log_probability = [&](const Array& excess) {
        return log_of_poisson(mean, excess) + log_of_poisson(n - mean, -excess);
    };
    const Array log_of_mode = log_probability(floor(mean + p) - mean);
    const Counts counts{.mean = mean,
                        .greatest = n,
                        .probability_of_zero = exp(n * log1p(-p)),
                        .ratio_to_next = [&](const Array& k) { return (n - k) / (k + 1) * (p / (1 - p)); },
                        .log_probability = log_probability,
                        .hat = {-0.0873 + 0.0248 * b + 0.01 * p, b, sampler.any_number(0.5),
                                log((2.83 + 5.1 / b) * deviation) + log_of_mode}};
    const Array rarer = draw_counts(sampler, counts, known_p * known(trials));
    return where((given > 0.5) & (rarer >= 0), draw.parameter(trials, int32) - rarer, rarer);
}

}  // namespace vgpu::random
