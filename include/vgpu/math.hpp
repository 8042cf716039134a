#pragma once

// These work on each element and broadcast their operands. A C++ number may stand for any operand.
// Functions of real numbers give float32 for integers, and float64 for 64-bit integers.

#include "vgpu/array.hpp"

namespace vgpu {

/// `a` where the condition holds, else `b`.
Array where(const Operand& condition, const Operand& a, const Operand& b);
/// The greater of the two, or NaN if either is NaN.
Array maximum(const Operand& a, const Operand& b);
/// The lesser of the two, or NaN if either is NaN.
Array minimum(const Operand& a, const Operand& b);
/// The greater of the two, ignoring a NaN.
Array fmax(const Operand& a, const Operand& b);
/// The lesser of the two, ignoring a NaN.
Array fmin(const Operand& a, const Operand& b);
/// `x` limited to the range from `low` to `high`.
Array clip(const Operand& x, const Operand& low, const Operand& high);

/// The absolute value.
Array abs(const Operand& x);
/// -1, 0 or 1, or NaN for NaN.
Array sign(const Operand& x);
/// The magnitude of `a` with the sign of `b`.
Array copysign(const Operand& a, const Operand& b);
/// The float next to `a` in the direction of `b`.
Array nextafter(const Operand& a, const Operand& b);
/// The quotient, rounded toward minus infinity. An integer divided by 0 gives 0.
Array floor_divide(const Operand& a, const Operand& b);
/// `a % b`, which has the sign of `b`.
Array remainder(const Operand& a, const Operand& b);
/// C's remainder, which has the sign of `a`.
Array fmod(const Operand& a, const Operand& b);
/// 1 / x, as a float.
Array reciprocal(const Operand& x);

/// The nearest whole number that is not greater.
Array floor(const Operand& x);
/// The nearest whole number that is not less.
Array ceil(const Operand& x);
/// The nearest whole number toward zero.
Array trunc(const Operand& x);
/// The nearest whole number; halves go to the even one.
Array round(const Operand& x);
/// Rounds to a number of decimal places, which may be negative.
Array round(const Operand& x, detail::AnyInteger decimals);

/// `base` to the power of `exponent`.
Array pow(const Operand& base, const Operand& exponent);
/// NumPy's other name for `pow`.
Array power(const Operand& base, const Operand& exponent);
/// x * x.
Array square(const Operand& x);
/// The square root.
Array sqrt(const Operand& x);
/// The cube root.
Array cbrt(const Operand& x);
/// sqrt(a * a + b * b), without overflow on the way.
Array hypot(const Operand& a, const Operand& b);

/// e to the power of x.
Array exp(const Operand& x);
/// 2 to the power of x.
Array exp2(const Operand& x);
/// exp(x) - 1, accurate near 0.
Array expm1(const Operand& x);
/// The natural logarithm.
Array log(const Operand& x);
/// The logarithm to base 2.
Array log2(const Operand& x);
/// The logarithm to base 10.
Array log10(const Operand& x);
/// log(1 + x), accurate near 0.
Array log1p(const Operand& x);
/// log(exp(a) + exp(b)), without overflow on the way.
Array logaddexp(const Operand& a, const Operand& b);

/// The sine of an angle in radians.
Array sin(const Operand& x);
/// The cosine of an angle in radians.
Array cos(const Operand& x);
/// The tangent of an angle in radians.
Array tan(const Operand& x);
/// The inverse sine.
Array asin(const Operand& x);
/// The inverse cosine.
Array acos(const Operand& x);
/// The inverse tangent.
Array atan(const Operand& x);
/// The angle of the point (x, y), from -pi to pi.
Array atan2(const Operand& y, const Operand& x);
/// Radians converted to degrees.
Array degrees(const Operand& x);
/// Degrees converted to radians.
Array radians(const Operand& x);

/// The hyperbolic sine.
Array sinh(const Operand& x);
/// The hyperbolic cosine.
Array cosh(const Operand& x);
/// The hyperbolic tangent.
Array tanh(const Operand& x);
/// The inverse hyperbolic sine.
Array asinh(const Operand& x);
/// The inverse hyperbolic cosine.
Array acosh(const Operand& x);
/// The inverse hyperbolic tangent.
Array atanh(const Operand& x);
/// The error function.
Array erf(const Operand& x);

/// Whether an element is NaN.
Array isnan(const Operand& x);
/// Whether an element is an infinity.
Array isinf(const Operand& x);
/// Whether an element is neither NaN nor an infinity.
Array isfinite(const Operand& x);
/// Whether the sign bit is set, as it is for -0.0.
Array signbit(const Operand& x);
/// Replaces NaN with `nan`, and the infinities with the finite values nearest to them.
Array nan_to_num(const Operand& x, double nan = 0);

/// Whether both are not zero.
Array logical_and(const Operand& a, const Operand& b);
/// Whether either is not zero.
Array logical_or(const Operand& a, const Operand& b);
/// Whether exactly one is not zero.
Array logical_xor(const Operand& a, const Operand& b);
/// Whether an element is zero.
Array logical_not(const Operand& x);

/// Whether |a - b| <= atol + rtol * |b|. Equal infinities are close.
Array isclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false);
/// Waits for the answer to whether `isclose` holds everywhere.
bool allclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false);
/// Waits for the answer to whether the shapes and all elements are equal.
bool array_equal(const Array& a, const Array& b, bool equal_nan = false);

/// The type that an operator gives for arrays of these two types.
DType result_type(DType a, DType b);

}  // namespace vgpu
