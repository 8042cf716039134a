#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "ir/base/types.hpp"

namespace vgpu::test {

/// Holds every element of every type exactly, and has bits to spare for measuring float64.
using Real = long double;
using Column = std::vector<Real>;
static_assert(std::numeric_limits<Real>::digits >= 64);

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

struct FloatFormat {
    explicit FloatFormat(DType type);

    /// The distance between neighbouring floats around `x`.
    Real ulp(Real x) const;
    /// The nearest float, with ties to even.
    Real round(Real x) const;
    bool is_denormal(Real x) const;

    int digits;
    int max_exponent;
    Real smallest_normal;
    Real overflow;  ///< The power of two that would follow the largest float.
};

/// An integer modulo 2^64.
std::uint64_t to_bits(Real integer);
/// The integer of `type` that has the low bits of `bits`.
Real from_bits(std::uint64_t bits, DType type);

}  // namespace vgpu::test
