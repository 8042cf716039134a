#pragma once

#include "codegen/gpu/ir/writer.hpp"

// The arithmetic of a Fourier transform. A complex number is a vector of two.

namespace vgpu::codegen::gpu {

/// exp(-2 pi i * turned / whole), for 0 <= turned < whole.
Expr root_of_unity(Writer& w, DType type, const Expr& turned, const Expr& whole);
Expr complex_product(Writer& w, const Expr& a, const Expr& b);
/// The forward transform of a few points.
Exprs butterfly(Writer& w, const Exprs& points);

}  // namespace vgpu::codegen::gpu
