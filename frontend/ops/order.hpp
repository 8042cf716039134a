#pragma once

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

/// uint32 or uint64 keys that compare as the elements do. NaN is the greatest, and the two zeros are equal.
Array order_keys(const Array& a);

/// The same for the opposite order, except that NaN is still the greatest.
Array reverse_order_keys(const Array& a);

/// For the maximum or minimum of complex numbers over some axes: the imaginary parts of those whose real part
/// is the extreme one, NaN for a NaN, and for the others an infinity that loses.
Array tie_breakers(const Array& z, Op extreme, AxisSet axes);

}  // namespace vgpu::frontend
