#pragma once

#include "codegen/routine/builder.hpp"

// Between ops, an element is held in the `transfer_type` of its type.
namespace vgpu::codegen::math {

/// An element of `type`, as the number that formulas compute with: float16 becomes float32.
Expr widen(Expr x, DType type);
/// A formula's result, wrapped or rounded to `type`.
Expr narrow(Expr x, DType type);

/// A float that `to` cannot hold gives what it does on x86, on every device.
Expr astype(Expr x, DType from, DType to);
/// The same bits, as an element of another type of their size.
Expr reinterpret(Expr x, DType to);

/// `convert`, also between floats and 64-bit integers that are not native.
Expr convert_number(Expr x, DType to);

}  // namespace vgpu::codegen::math
