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

private:
    std::uint64_t seed_;
    std::uint64_t draws_ = 0;
};

}  // namespace vgpu::random
