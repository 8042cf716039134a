// Division with a whole quotient, for integers and floats. Every remainder is exact.
#include "codegen/math/casts.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

/// The quotient of integers, rounded toward zero. Unspecified for a divisor of 0.
Expr truncated_quotient(Expr x, Expr y) {
    if (ir::is_unsigned(x.type())) return x / y;
    const Expr magnitude = bitcast(bits_of(abs(x)) / bits_of(abs(y)), x.type()).named("magnitude");
    return select((x ^ y) < 0, -magnitude, magnitude).named("quotient");
}

/// Whether the quotient that left this remainder was rounded up, having been negative.
Expr was_rounded_up(Expr rest, Expr y) { return (rest != 0) & (signbit(rest) ^ signbit(y)); }

DType float_type(Expr integer) { return width_of(integer) == 32 ? float32 : float64; }

/// a b mod m, for a mantissa m and factors of about its size. Floats estimate the quotient closely enough
/// that the remainder fits a register, so it does not matter that the products wrap.
Expr multiply_modulo(Expr a, Expr b, Expr m) {
    const auto real = [](Expr n) { return convert_number(n, float_type(n)); };
    const auto whole = [&](Expr x) { return convert_number(x, m.type()); };
    const Expr reciprocal = (1 / real(m.named("modulus"))).named("reciprocal");
    const Expr near = (a * b - whole(real(a) * real(b) * reciprocal) * m).named("near_zero");
    const Expr rest = (near - whole(floor(multiply_add(real(near), reciprocal, 0.5))) * m).named("rest");
    return select(rest < 0, rest + m, rest);
}

Expr call_multiply_modulo(Expr a, Expr b, Expr m) {
    return call({"multiply_modulo", multiply_modulo}, {a, b, m});
}

/// 2^n mod m by repeated squaring, for any difference n between two exponents.
Expr power_of_two_modulo(Expr m, Expr n) {
    m.named("modulus");
    n.named("n");
    const int squarings = width_of(m) == 32 ? 4 : 6;
    Expr power = m.like(1) << (n >> squarings);
    for (int bit = squarings - 1; bit >= 0; --bit) {
        power = call_multiply_modulo(power.named("power"), power << ((n >> bit) & 1), m);
    }
    return power;
}

/// With x = a 2^i and y = m 2^j for integers a and m, the remainder is (a 2^(i - j) mod m) 2^j.
Expr float_fmod(Expr x, Expr y) {
    const int digits = fraction_bits(x);
    const auto integer = [&](Expr mantissa) {
        return bitcast(mantissa, signed_type(x)) - (bits_in(x, 1) - (std::uint64_t{1} << digits));
    };
    const Decomposed dividend = decompose(abs(x), 1);
    const Decomposed divisor = decompose(abs(y), 1);
    const Expr m = integer(divisor.mantissa).named("modulus");
    const Expr gap = (dividend.exponent - divisor.exponent).named("gap");
    const Expr defined = (isfinite(x) & ~isnan(y) & (y != 0)).named("is_defined");
    const Expr power = call_if(defined & (gap > digits), m.like(1) << gap,
                               {"power_of_two_modulo", power_of_two_modulo}, {m, gap});
    const Expr rest = call_multiply_modulo(integer(dividend.mantissa), power.named("power"), m).named("rest");
    const Expr magnitude =
        scale(convert_number(rest, x.type()), divisor.exponent - digits).named("magnitude");
    return select(defined, select(abs(x) < abs(y), x, flip_sign(magnitude, x)), not_a_number);
}

/// Follows NumPy step by step, so as to round as it does.
Expr float_floor_divide(Expr x, Expr y) {
    const Expr rest = apply(Op::fmod, {x, y}).named("rest");
    const Expr truncated = apply(Op::divide, {select(y == 0, x, x - rest), y}).named("truncated");
    const Expr quotient = select(was_rounded_up(rest, y), truncated - 1, truncated).named("quotient");
    const Expr below = floor(quotient).named("below");
    const Expr nearest = select(quotient - below > 0.5, below + 1, below).named("nearest");
    return select(quotient == 0, flip_sign(x.like(0), bits_of(x) ^ bits_of(y)), nearest);
}

}  // namespace

Expr fmod(Expr x, Expr y) {
    if (ir::is_float(x.type())) return float_fmod(x, y);
    return select(y == 0, 0, x - truncated_quotient(x, y) * y);
}

Expr remainder(Expr x, Expr y) {
    if (ir::is_unsigned(x.type())) return fmod(x, y);
    const Expr rest = apply(Op::fmod, {x, y}).named("rest");
    const Expr result = select(was_rounded_up(rest, y), rest + y, rest);
    return ir::is_float(x.type()) ? copysign(result, y) : result;
}

Expr floor_divide(Expr x, Expr y) {
    if (ir::is_float(x.type())) return float_floor_divide(x, y);
    const Expr quotient = truncated_quotient(x, y);
    if (ir::is_unsigned(x.type())) return select(y == 0, 0, quotient);
    const Expr rest = (x - quotient * y).named("rest");
    return select(y == 0, 0, select(was_rounded_up(rest, y), quotient - 1, quotient));
}

}  // namespace vgpu::codegen::math
