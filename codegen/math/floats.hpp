#pragma once

#include <limits>
#include <span>

#include "codegen/routine/builder.hpp"

// The tools that formulas share for taking floats apart. All serve both float32 and float64.
namespace vgpu::codegen::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline int width_of(Value x) { return 8 * ir::bytes_of(x.type()); }
inline DType unsigned_type(Value x) { return width_of(x) == 32 ? uint32 : uint64; }
inline DType signed_type(Value x) { return width_of(x) == 32 ? int32 : int64; }

/// Chooses by the float type of `x`.
template <class T>
T by_type(Value x, T for_float32, T for_float64) {
    return x.type() == float32 ? for_float32 : for_float64;
}

inline int fraction_bits(Value x) { return by_type(x, 23, 52); }
inline int exponent_bias(Value x) { return by_type(x, 127, 1023); }
inline double smallest_normal(Value x) { return by_type(x, 0x1p-126, 0x1p-1022); }
/// Beyond this, e^x is infinite and e^-x is zero.
inline double exp_limit(Value x) { return by_type(x, 105.0, 750.0); }

/// Unspecified for a NaN.
inline Value clamp(Value x, double low, double high) { return min(max(x, low), high); }

/// The bits of `x`, as an unsigned integer.
Value bits_of(Value x);
/// The bits that `number` has in the type of `x`.
std::uint64_t bits_in(Value x, double number);
/// The bits of |x|, which are ordered as the magnitudes are, with NaN last.
Value magnitude_bits(Value x);
/// -x where the top bit of `word` is set. Both have one width.
Value flip_sign(Value x, Value word);
/// `x` where it is NaN, and elsewhere `result`.
Value keep_nan(Value x, Value result);
/// `x`, cut to its leading `count` significant bits.
Value leading_bits(Value x, int count);
/// `x`, cut to so few bits that the product of two such numbers is exact.
Value upper_half(Value x);

/// Constants for each float type.
struct Table {
    std::span<const double> for_float32;
    std::span<const double> for_float64;

    std::span<const double> operator()(Value x) const { return by_type(x, for_float32, for_float64); }
};

/// c[0] + c[1] x + c[2] x^2 + ...
Value polynomial(Value x, const Table& coefficients);
/// x + x^3 P(x^2), the form of an odd function that starts like x. It may lose the sign of a zero.
Value odd_polynomial(Value x, const Table& coefficients);

/// An integer in two types.
struct Whole {
    Value as_float;
    Value as_int;  ///< int32.
};

/// The integer nearest to x * factor, which must be below 2^22 in magnitude.
Whole nearest_integer(Value x, double factor);
/// x - k c, for a constant c given as parts of which all but the last multiply exactly by `k`.
Value subtract_multiple(Value x, Value k, const Table& parts);

/// 2^n in the type of `model`, for an int32 `n` in the range of normal exponents.
Value power_of_two(Value model, Value n);
/// x 2^n, for an int32 `n` within twice the range of normal exponents.
Value scale(Value x, Value n);

/// mantissa * 2^exponent.
struct Decomposed {
    Value mantissa;
    Value exponent;  ///< int32.
};

/// A positive normal `x`, with a mantissa in [lowest, 2 lowest).
Decomposed decompose_normal(Value x, double lowest);
/// The same for any positive finite `x`.
Decomposed decompose(Value x, double lowest);

}  // namespace vgpu::codegen::math
