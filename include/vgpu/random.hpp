#pragma once

#include <cstdint>
#include <optional>

#include "vgpu/array.hpp"

namespace vgpu::random {

/// Draws arrays of random numbers, which fuse like any expression. A seed gives the same uniform bits on
/// every device. Inside `iterate`, a draw differs on each step. Give each thread a generator of its own.
class Generator {
public:
    template <detail::Integer T>
    explicit Generator(T seed) : seed_(static_cast<std::uint64_t>(seed)) {}

    /// Floats spread evenly over [0, 1), or over [low, high).
    Array uniform(const Shape& shape, DType type = float32);
    Array uniform(const Operand& low, const Operand& high, const Shape& shape, DType type = float32);

    /// Normally distributed floats, by default with mean 0 and standard deviation 1.
    Array normal(const Shape& shape, DType type = float32);
    Array normal(const Operand& mean, const Operand& deviation, const Shape& shape, DType type = float32);

    /// Integers spread evenly over [low, high): by default int32, unless the bounds need more.
    Array integers(detail::Scalar low, detail::Scalar high, const Shape& shape,
                   std::optional<DType> type = {});

    /// The numbers 0 to n - 1, or the slices along the first axis, in a random order.
    Array permutation(detail::AnyInteger n);
    Array permutation(const Array& a);

    /// Some of the same, which may recur if they are `replace`d. `p` has the probability of each, which it
    /// waits for.
    Array choice(detail::AnyInteger n, const Shape& shape = {}, bool replace = true,
                 const std::optional<Array>& p = {});
    Array choice(const Array& a, const Shape& shape = {}, bool replace = true,
                 const std::optional<Array>& p = {});

    /// NumPy's distributions, with its parameters. Where a parameter is an array with an element out of
    /// range, the draw is NaN, or -1 for a count.
    Array exponential(const Operand& scale, const Shape& shape, DType type = float32);
    Array lognormal(const Operand& mean, const Operand& sigma, const Shape& shape, DType type = float32);
    Array laplace(const Operand& location, const Operand& scale, const Shape& shape, DType type = float32);
    Array logistic(const Operand& location, const Operand& scale, const Shape& shape, DType type = float32);
    Array gumbel(const Operand& location, const Operand& scale, const Shape& shape, DType type = float32);
    Array rayleigh(const Operand& scale, const Shape& shape, DType type = float32);
    Array weibull(const Operand& a, const Shape& shape, DType type = float32);
    Array standard_cauchy(const Shape& shape, DType type = float32);
    Array gamma(const Operand& k, const Operand& scale, const Shape& shape, DType type = float32);
    Array beta(const Operand& a, const Operand& b, const Shape& shape, DType type = float32);
    Array chisquare(const Operand& degrees, const Shape& shape, DType type = float32);
    Array standard_t(const Operand& degrees, const Shape& shape, DType type = float32);
    /// Vectors, along a last axis after `shape`. The covariance must be positive definite.
    Array dirichlet(const Array& alpha, const Shape& shape = {}, DType type = float32);
    Array multivariate_normal(const Array& mean, const Array& covariance, const Shape& shape = {},
                              DType type = float32);
    /// Counts, as int32.
    Array geometric(const Operand& p, const Shape& shape);
    Array poisson(const Operand& rate, const Shape& shape);
    Array binomial(const Operand& trials, const Operand& probability, const Shape& shape);

private:
    std::uint64_t seed_;
    std::uint64_t draws_ = 0;
};

}  // namespace vgpu::random
