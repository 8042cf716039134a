#pragma once

#include <limits>
#include <span>

#include "codegen/routine/builder.hpp"

// The tools that formulas share for taking floats apart. All serve both float32 and float64.
namespace vgpu::codegen::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline int width_of(Expr x) { return 8 * ir::bytes_of(x.type()); }
inline DType unsigned_type(Expr x) { return width_of(x) == 32 ? uint32 : uint64; }
inline DType signed_type(Expr x) { return width_of(x) == 32 ? int32 : int64; }

/// Chooses by the float type of `x`.
template <class T>
T by_type(Expr x, T for_float32, T for_float64) {
    return x.type() == float32 ? for_float32 : for_float64;
}

inline int fraction_bits(Expr x) { return by_type(x, 23, 52); }
inline int exponent_bias(Expr x) { return by_type(x, 127, 1023); }
inline double smallest_normal(Expr x) { return by_type(x, 0x1p-126, 0x1p-1022); }
/// Beyond this, e^x is infinite and e^-x is zero.
inline double exp_limit(Expr x) { return by_type(x, 105.0, 750.0); }

/// Unspecified for a NaN.
inline Expr clamp(Expr x, double low, double high) { return min(max(x, low), high); }

/// The bits of `x`, as an unsigned integer.
Expr bits_of(Expr x);
/// The bits that `number` has in the type of `x`.
std::uint64_t bits_in(Expr x, double number);
/// The bits of |x|, which are ordered as the magnitudes are, with NaN last.
Expr magnitude_bits(Expr x);
/// -x where the top bit of `word` is set. Both have one width.
Expr flip_sign(Expr x, Expr word);
/// `x` where it is NaN, and elsewhere `result`.
Expr keep_nan(Expr x, Expr result);
/// `x`, cut to its leading `count` significant bits.
Expr leading_bits(Expr x, int count);
/// `x`, cut to so few bits that the product of two such numbers is exact.
Expr upper_half(Expr x);

/// Constants for each float type.
struct Table {
    std::span<const double> for_float32;
    std::span<const double> for_float64;

    std::span<const double> operator()(Expr x) const { return by_type(x, for_float32, for_float64); }
};

/// c[0] + c[1] x + c[2] x^2 + ...
Expr polynomial(Expr x, const Table& coefficients);
/// x + x^3 P(x^2), the form of an odd function that starts like x. It may lose the sign of a zero.
Expr odd_polynomial(Expr x, const Table& coefficients);

/// An integer in two types.
struct Whole {
    Expr as_float;
    Expr as_int;  ///< int32.
};

/// The integer nearest to x * factor, which must be below 2^22 in magnitude.
Whole nearest_integer(Expr x, double factor);
/// x - k c, for a constant c given as parts of which all but the last multiply exactly by `k`.
Expr subtract_multiple(Expr x, Expr k, const Table& parts);

/// 2^n in the type of `model`, for an int32 `n` in the range of normal exponents.
Expr power_of_two(Expr model, Expr n);
/// x 2^n, for an int32 `n` within twice the range of normal exponents.
Expr scale(Expr x, Expr n);

/// mantissa * 2^exponent.
struct Decomposed {
    Expr mantissa;
    Expr exponent;  ///< int32.
};

/// A positive normal `x`, with a mantissa in [lowest, 2 lowest).
Decomposed decompose_normal(Expr x, double lowest);
/// The same for any positive finite `x`.
Decomposed decompose(Expr x, double lowest);

}  // namespace vgpu::codegen::math
