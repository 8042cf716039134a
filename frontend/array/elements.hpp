#pragma once

// Single elements on the host.

#include <cstddef>
#include <span>
#include <string>

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// Whether a number, rounded toward zero, lies in the range of an integer type. A float type takes any real
/// number.
bool fits(const Scalar& number, DType type);

/// A number as an element. Integers wrap around, and floats saturate on their way to an integer.
ir::Bits to_bits(const Scalar& number, DType type);
Scalar from_bits(ir::Bits bits, DType type);

/// Element `position` of dense data.
Scalar element_at(const void* data, std::size_t position, DType type);

/// Converts dense elements as `to_bits` does.
void convert(std::span<const std::byte> data, DType from, void* result, DType to);

/// The greatest finite value of a float type.
double greatest_float(DType type);

std::string describe(const Scalar& number);

}  // namespace vgpu::frontend
