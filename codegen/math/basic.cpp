// Sums, products, comparisons, bits and rounding: the ops that need no approximation.
#include <cmath>

#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

bool is_bool(Value x) { return x.type() == bool_; }
bool is_float(Value x) { return ir::is_float(x.type()); }
bool is_signed(Value x) { return ir::is_signed(x.type()); }

Value truth(Value beside, bool holds) { return beside.builder().typed(holds, bool_); }

/// `plain` is the machine's own maximum or minimum, and `x_wins` the comparison that defines it.
Value keep_either_nan(Value x, Value y, Value x_wins, Value plain) {
    if (!is_float(x)) return plain;
    return x.target().keeps_order ? select(x_wins | isnan(x), x, y) : keep_nan(x, keep_nan(y, plain));
}

/// An operand of a comparison. Else a driver may turn `x < y ? x : y` into `min`, which drops a NaN.
Value compared(Value x) { return is_float(x) ? opaque(x) : x; }

/// Negative counts are out of range too.
Value is_shift_count(Value count) { return bits_of(count) < width_of(count); }

}  // namespace

Value add(Value x, Value y) { return is_bool(x) ? x | y : x + y; }
Value subtract(Value x, Value y) { return x - y; }
Value multiply(Value x, Value y) { return is_bool(x) ? x & y : x * y; }
Value multiply_high(Value x, Value y) { return emit(Prim::multiply_high, {x, y}); }
Value maximum(Value x, Value y) { return is_bool(x) ? x | y : keep_either_nan(x, y, x > y, max(x, y)); }
Value minimum(Value x, Value y) { return is_bool(x) ? x & y : keep_either_nan(x, y, x < y, min(x, y)); }
Value negative(Value x) { return -x; }

Value abs(Value x) {
    if (is_float(x)) return emit(Prim::abs, {x});
    return is_signed(x) ? max(x, -x) : x;
}

Value sign(Value x) {
    if (is_float(x)) return keep_nan(x, select(x == 0, 0, copysign(x.like(1), x)));
    return is_signed(x) ? max(min(x, 1), -1) : min(x, 1);
}

Value equal(Value x, Value y) { return compared(x) == compared(y); }
Value not_equal(Value x, Value y) { return compared(x) != compared(y); }
Value less(Value x, Value y) { return is_bool(x) ? ~x & y : compared(x) < compared(y); }
Value less_equal(Value x, Value y) { return is_bool(x) ? ~x | y : compared(x) <= compared(y); }

// A compiler that rearranges floats also assumes that they are finite, so only their bits can tell.
Value isnan(Value x) {
    if (!is_float(x)) return truth(x, false);
    return x.target().keeps_order ? not_equal(x, x) : magnitude_bits(x) > bits_in(x, infinity);
}

Value isinf(Value x) { return is_float(x) ? magnitude_bits(x) == bits_in(x, infinity) : truth(x, false); }
Value isfinite(Value x) { return is_float(x) ? magnitude_bits(x) < bits_in(x, infinity) : truth(x, true); }

Value signbit(Value x) {
    return is_float(x) || is_signed(x) ? bitcast(x, signed_type(x)) < 0 : truth(x, false);
}

Value bitwise_and(Value x, Value y) { return x & y; }
Value bitwise_or(Value x, Value y) { return x | y; }
Value bitwise_xor(Value x, Value y) { return x ^ y; }
Value invert(Value x) { return ~x; }
Value left_shift(Value x, Value count) { return select(is_shift_count(count), x << count, 0); }

Value right_shift(Value x, Value count) {
    if (is_signed(x)) return x >> min(bits_of(count), width_of(x) - 1);
    return select(is_shift_count(count), x >> count, 0);
}

Value copysign(Value x, Value y) { return flip_sign(bitcast(magnitude_bits(x), x.type()), y); }
Value floor(Value x) { return emit(Prim::floor, {x}); }
Value ceil(Value x) { return -floor(-x); }
Value trunc(Value x) { return flip_sign(floor(abs(x)), x); }

Value round(Value x) {
    // From here up every float is an integer, so adding it rounds, with ties to even.
    const double whole = std::ldexp(1.0, fraction_bits(x));
    return select(abs(x) < whole, flip_sign(opaque(abs(x) + whole) - whole, x), x);
}

}  // namespace vgpu::codegen::math
