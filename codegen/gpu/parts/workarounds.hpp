#pragma once

#include "codegen/gpu/ir/writer.hpp"

// What would be plain GLSL, if drivers compiled that well.

namespace vgpu::codegen::gpu {

/// `condition ? a : b`, in each lane. Drivers make a branch of that operator, and none of `mix`, which
/// GLSL 4.30 has for floats only.
Expr select(Writer& w, const Expr& condition, const Expr& a, const Expr& b);
/// Hides a float from the driver's algebra. Desktop GLSL has `precise` for this.
Expr opaque(Writer& w, const Expr& x);
/// NVIDIA's compiler would fuse max(max(a, -b), c) on integers into one instruction, and lose the minus.
Expr unfused(Writer& w, const Expr& x);
/// In ES, most compilers would fuse products with sums as they like, and make x * y - x * y differ from 0.
Expr unfused_product(Writer& w, const Expr& a, const Expr& b);
/// NVIDIA's compiler would turn !(a < b) into a >= b, which differs for NaN.
Expr logical_not(Writer& w, const Expr& x);
/// NVIDIA's compiler passes a constant on as text of 16 digits, one too few for some doubles.
Expr exact_constant(Writer& w, DType type, ir::Bits bits);
/// Takes a block that ends in a counted loop. NVIDIA's compiler keeps a private array with a variable index
/// in 32-bit cells, and rounds each double to fit.
void write_out_if_it_indexes_doubles(Stmts& block);

}  // namespace vgpu::codegen::gpu
