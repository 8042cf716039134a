#pragma once

#include "codegen/math/floats.hpp"

namespace vgpu::codegen::math {

/// quarters * pi/2 + rest, where |rest| is at most about pi/4.
struct Angle {
    Expr quarters;  ///< int32, of which only the last two bits count.
    Expr rest;
};

/// Whether `x` needs `reduce_large_angle`.
Expr is_large_angle(Expr x);
/// Subtracts a multiple of pi/2, which is given in parts (Cody and Waite's method).
Angle reduce_small_angle(Expr x, const Table& half_pi);
/// Multiplies by just those bits of 2/pi that matter (Payne and Hanek's method). Infinity leaves a NaN.
Angle reduce_large_angle(Expr x);

}  // namespace vgpu::codegen::math
