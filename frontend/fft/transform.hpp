#pragma once

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// The first `kept` terms of the forward transform along an axis, unscaled. `a` is of float32, float64 or
/// complex.
Array transform(const Array& a, int axis, std::int64_t kept);
/// The inverse, unscaled.
Array inverse_transform(const Array& a, int axis);
/// The real part of the forward transform.
Array real_part_of_transform(const Array& a, int axis);

/// `a`, cut or padded with zeros to a length along an axis.
Array with_length(const Array& a, int axis, std::int64_t length);

/// The gradient of operand `k`, of the given shape, of an `Op::fourier`.
Array through_transform(const ir::Operation& operation, const Shape& shape, std::size_t k, const Array& g);

}  // namespace vgpu::frontend
