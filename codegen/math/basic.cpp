// Sums, products, comparisons, bits and rounding: the ops that need no approximation.
#include <cmath>

#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

bool is_bool(Expr x) { return x.type() == bool_; }
bool is_float(Expr x) { return ir::is_float(x.type()); }
bool is_signed(Expr x) { return ir::is_signed(x.type()); }

Expr truth(Expr beside, bool holds) { return beside.builder().typed(holds, bool_); }

/// `plain` is the machine's own maximum or minimum, and `x_wins` the comparison that defines it.
Expr keep_either_nan(Expr x, Expr y, Expr x_wins, Expr plain) {
    if (!is_float(x)) return plain;
    return x.target().keeps_order ? select(x_wins | isnan(x), x, y) : keep_nan(x, keep_nan(y, plain));
}

/// An operand of a comparison. Else a driver may turn `x < y ? x : y` into `min`, which drops a NaN.
Expr compared(Expr x) { return is_float(x) ? opaque(x) : x; }

/// Negative counts are out of range too.
Expr is_shift_count(Expr count) { return bits_of(count) < width_of(count); }

}  // namespace

Expr slide(Expr first, Expr second, Expr step) { return first + (second - first) * step; }

Expr add(Expr x, Expr y) { return is_bool(x) ? x | y : x + y; }
Expr subtract(Expr x, Expr y) { return x - y; }
Expr multiply(Expr x, Expr y) { return is_bool(x) ? x & y : x * y; }
Expr product_plus(Expr x, Expr y, Expr z) { return multiply_add(x, y, z); }
Expr product_minus(Expr x, Expr y, Expr z) { return multiply_add(x, y, -z); }
Expr minus_product(Expr x, Expr y, Expr z) { return multiply_add(-x, y, z); }
Expr multiply_high(Expr x, Expr y) { return emit(Prim::multiply_high, {x, y}); }
Expr maximum(Expr x, Expr y) { return is_bool(x) ? x | y : keep_either_nan(x, y, x > y, max(x, y)); }
Expr minimum(Expr x, Expr y) { return is_bool(x) ? x & y : keep_either_nan(x, y, x < y, min(x, y)); }
Expr negative(Expr x) { return -x; }

Expr abs(Expr x) {
    if (is_float(x)) return emit(Prim::abs, {x});
    return is_signed(x) ? max(x, -x) : x;
}

Expr sign(Expr x) {
    if (is_float(x)) return keep_nan(x, select(x == 0, 0, copysign(x.like(1), x)));
    return is_signed(x) ? max(min(x, 1), -1) : min(x, 1);
}

Expr equal(Expr x, Expr y) { return compared(x) == compared(y); }
Expr not_equal(Expr x, Expr y) { return compared(x) != compared(y); }
Expr less(Expr x, Expr y) { return is_bool(x) ? ~x & y : compared(x) < compared(y); }
Expr less_equal(Expr x, Expr y) { return is_bool(x) ? ~x | y : compared(x) <= compared(y); }

// A compiler that rearranges floats also assumes that they are finite, so only their bits can tell.
Expr isnan(Expr x) {
    if (!is_float(x)) return truth(x, false);
    return x.target().keeps_order ? not_equal(x, x) : magnitude_bits(x) > bits_in(x, infinity);
}

Expr isinf(Expr x) { return is_float(x) ? magnitude_bits(x) == bits_in(x, infinity) : truth(x, false); }
Expr isfinite(Expr x) { return is_float(x) ? magnitude_bits(x) < bits_in(x, infinity) : truth(x, true); }

Expr signbit(Expr x) {
    return is_float(x) || is_signed(x) ? bitcast(x, signed_type(x)) < 0 : truth(x, false);
}

Expr bitwise_and(Expr x, Expr y) { return x & y; }
Expr bitwise_or(Expr x, Expr y) { return x | y; }
Expr bitwise_xor(Expr x, Expr y) { return x ^ y; }
Expr invert(Expr x) { return ~x; }
Expr left_shift(Expr x, Expr count) { return select(is_shift_count(count), x << count, 0); }

Expr right_shift(Expr x, Expr count) {
    if (is_signed(x)) return x >> min(bits_of(count), width_of(x) - 1);
    return select(is_shift_count(count), x >> count, 0);
}

Expr copysign(Expr x, Expr y) { return flip_sign(bitcast(magnitude_bits(x), x.type()), y); }
Expr floor(Expr x) { return emit(Prim::floor, {x}); }
Expr ceil(Expr x) { return -floor(-x); }
Expr trunc(Expr x) { return flip_sign(floor(abs(x)), x); }

Expr round(Expr x) {
    // From here up every float is an integer, so adding it rounds, with ties to even.
    const double whole = std::ldexp(1.0, fraction_bits(x));
    return select(abs(x) < whole, flip_sign(opaque(abs(x) + whole) - whole, x), x);
}

}  // namespace vgpu::codegen::math
