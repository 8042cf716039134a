#pragma once

// Operators work on each element, broadcast their operands, and promote types as NumPy 2 does.

#include "vgpu/array.hpp"

namespace vgpu {

/// The sum; logical or on bool.
Array operator+(const Operand& a, const Operand& b);
/// The difference.
Array operator-(const Operand& a, const Operand& b);
/// The product; logical and on bool.
Array operator*(const Operand& a, const Operand& b);
/// True division: integers give a float.
Array operator/(const Operand& a, const Operand& b);
/// The remainder of `floor_divide`, which has the sign of `b`.
Array operator%(const Operand& a, const Operand& b);
/// Bitwise and; logical on bool.
Array operator&(const Operand& a, const Operand& b);
/// Bitwise or; logical on bool.
Array operator|(const Operand& a, const Operand& b);
/// Bitwise exclusive or; logical on bool.
Array operator^(const Operand& a, const Operand& b);
/// A shift to the left. Shifting by the width or more gives 0.
Array operator<<(const Operand& a, const Operand& b);
/// A shift to the right, which keeps the sign.
Array operator>>(const Operand& a, const Operand& b);

/// The same value.
Array operator+(const Array& a);
/// The negation.
Array operator-(const Array& a);
/// Bitwise not; logical on bool.
Array operator~(const Array& a);
/// Whether each element is zero.
Array operator!(const Array& a);

/// Comparisons give bool arrays, and are exact between integers of any types.
Array operator==(const Operand& a, const Operand& b);
Array operator!=(const Operand& a, const Operand& b);
Array operator<(const Operand& a, const Operand& b);
Array operator<=(const Operand& a, const Operand& b);
Array operator>(const Operand& a, const Operand& b);
Array operator>=(const Operand& a, const Operand& b);

/// Compound assignment keeps the shape and type of `a`, and refuses to put a float result into integers.
Array& operator+=(Array& a, const Operand& b);
Array& operator-=(Array& a, const Operand& b);
Array& operator*=(Array& a, const Operand& b);
Array& operator/=(Array& a, const Operand& b);
Array& operator%=(Array& a, const Operand& b);
Array& operator&=(Array& a, const Operand& b);
Array& operator|=(Array& a, const Operand& b);
Array& operator^=(Array& a, const Operand& b);
Array& operator<<=(Array& a, const Operand& b);
Array& operator>>=(Array& a, const Operand& b);

/// `u(...) += b` and the like write to `u`.
void operator+=(detail::Selection&& a, const Operand& b);
void operator-=(detail::Selection&& a, const Operand& b);
void operator*=(detail::Selection&& a, const Operand& b);
void operator/=(detail::Selection&& a, const Operand& b);
void operator%=(detail::Selection&& a, const Operand& b);
void operator&=(detail::Selection&& a, const Operand& b);
void operator|=(detail::Selection&& a, const Operand& b);
void operator^=(detail::Selection&& a, const Operand& b);
void operator<<=(detail::Selection&& a, const Operand& b);
void operator>>=(detail::Selection&& a, const Operand& b);

}  // namespace vgpu
