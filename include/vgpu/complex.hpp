#pragma once

// Operators, functions and reductions take complex arrays, and a std::complex for a number.

#include <complex>

#include "vgpu/array.hpp"

namespace vgpu {

/// The complex numbers with these real and imaginary parts.
Array make_complex(const Operand& re, const Operand& im);
/// The real parts. A real array is its own.
Array real(const Operand& z);
/// The imaginary parts, which are zeros for a real array.
Array imag(const Operand& z);
/// The complex conjugates.
Array conj(const Operand& z);
/// The angles from the positive real axis, from -pi to pi.
Array angle(const Operand& z);

}  // namespace vgpu
