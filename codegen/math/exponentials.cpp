// Functions built on e^x = 2^k e^r, where k is the integer nearest to x / ln 2.
#include <numbers>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

/// Beyond this, e^-x is lost beside 1.
constexpr double negligible_exponent = 40;

/// e^r - 1 for |r| <= ln 2 / 2.
Expr small_expm1(Expr r) { return multiply_add(r * r, polynomial(r, exp_series), r).named("growth"); }

/// (1 + growth) 2^exponent.
struct Exponential {
    Expr growth;
    Expr exponent;
};

Exponential exponential(Expr x) {
    const Whole k = nearest_integer(x.named("bounded"), log2e);
    return {small_expm1(subtract_multiple(x, k.as_float, ln2_parts)), k.as_int};
}

/// e^x in one multiplication, for an x whose result is a normal number.
Expr moderate_exp(Expr x) {
    const auto [growth, exponent] = exponential(x);
    const Expr power = power_of_two(x, exponent).named("power");
    return multiply_add(growth, power, power);
}

/// e^|x| / 2, which is finite a little longer than e^|x|.
Expr half_exp(Expr x) {
    const auto [growth, exponent] = exponential(min(abs(x), exp_limit(x)));
    return scale(growth + 1, exponent - 1).named("rising");
}

/// e^-|x| / 2, from e^|x| / 2.
Expr half_reciprocal(Expr rising) { return apply(Op::divide, {rising.like(0.25), rising}).named("falling"); }

}  // namespace

Expr exp(Expr x) {
    const auto [growth, exponent] = exponential(clamp(x, -exp_limit(x), exp_limit(x)));
    return keep_nan(x, scale(growth + 1, exponent));
}

Expr exp2(Expr x) {
    const Expr bounded = clamp(x, -exp_limit(x) * log2e, exp_limit(x) * log2e).named("bounded");
    const Whole k = nearest_integer(bounded, 1);
    const Expr r = ((bounded - k.as_float) * ln2).named("r");
    return keep_nan(x, scale(small_expm1(r) + 1, k.as_int));
}

Expr expm1(Expr x) {
    const auto [growth, exponent] = exponential(clamp(x, -negligible_exponent, by_type(x, 89.0, 710.0)));
    // 2^k alone would overflow before the result does.
    const Expr power = power_of_two(x, exponent - 1).named("half_power");
    const Expr halved = opaque(multiply_add(growth, power, opaque(power - 0.5))).named("halved");
    return select(isnan(x) | (abs(x) < 0x1p-60), x, halved * 2);
}

Expr sinh(Expr x) {
    const Expr near_zero = odd_polynomial(abs(x), sinh_series).named("near_zero");
    const Expr rising = half_exp(x);
    return keep_nan(x, flip_sign(select(abs(x) < 1, near_zero, rising - half_reciprocal(rising)), x));
}

Expr cosh(Expr x) {
    const Expr rising = half_exp(x);
    return keep_nan(x, rising + half_reciprocal(rising));
}

Expr tanh(Expr x) {
    const Expr near_zero = odd_polynomial(abs(x), tanh_series).named("near_zero");
    const Expr far_out = (1 - 2 / (moderate_exp(min(2 * abs(x), negligible_exponent)) + 1)).named("far_out");
    return flip_sign(select(abs(x) > 0.75, far_out, near_zero), x);
}

Expr erf(Expr x) {
    const Expr near_zero = (abs(x) * polynomial((x * x).named("square"), erf_series)).named("near_zero");
    const Expr past_one = (min(abs(x), by_type(x, 4.0, 6.0)) - 1).named("past_one");
    const Expr far_out = (1 - moderate_exp(polynomial(past_one, log_erfc_series))).named("far_out");
    return flip_sign(select(abs(x) > 1, far_out, near_zero), x);
}

}  // namespace vgpu::codegen::math
