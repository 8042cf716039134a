// Quotients and roots: each refines an estimate by the error that it leaves.
#include <cmath>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

bool needs_correction(Value x) {
    return !x.target().exact_division && !(x.target().fast && x.type() == float32);
}

/// Below this, the terms of a residual could be flushed to zero.
double smallest_corrected(Value x) { return std::ldexp(smallest_normal(x), width_of(x)); }

/// x - a b with almost no rounding, for a product that is close to x.
Value residual(Value x, Value a, Value b) {
    if (x.target().fused_multiply_add) return multiply_add(-a, b, x).named("residual");
    const Value a_upper = upper_half(a).named("upper");
    const Value b_upper = upper_half(b).named("upper");
    const Value a_lower = (a - a_upper).named("lower");
    const Value b_lower = (b - b_upper).named("lower");
    x = opaque(x - a_upper * b_upper).named("residual");
    x = opaque(x - a_upper * b_lower).named("residual");
    x = opaque(x - a_lower * b_upper).named("residual");
    return (x - a_lower * b_lower).named("residual");
}

}  // namespace

Value divide(Value x, Value y) {
    if (!needs_correction(x)) return x / y;
    // The reciprocal of a huge divisor would be flushed to zero.
    const Value shrink = select(abs(y) > 0.25 / smallest_normal(y), y.like(0.125), 1).named("shrink");
    const Value dividend = (x * shrink).named("dividend");
    const Value divisor = (y * shrink).named("divisor");
    const Value rough = (dividend / divisor).named("rough");
    const Value refined =
        multiply_add(residual(dividend, divisor, rough), 1 / divisor, rough).named("refined");
    // Zeros and infinities are right as they are, and refining them gives a zero or a NaN, which fail here.
    const double least = smallest_corrected(x);
    return select((abs(refined) > least) & (abs(x) > least), refined, rough);
}

Value sqrt(Value x) {
    const Value rough = emit(Prim::sqrt, {x});
    if (!needs_correction(x)) return rough;
    rough.named("rough");
    const Value refined = multiply_add(residual(x, rough, rough), 0.5 / rough, rough).named("refined");
    return select(x < 0, not_a_number, select(refined > std::sqrt(smallest_corrected(x)), refined, rough));
}

Value cbrt(Value x) {
    const auto [mantissa, exponent] = decompose(abs(x), 1);
    const Value third = convert(floor((convert(exponent, float32) + 0.5) * (1.0 / 3)), int32).named("third");
    const Value cube = (mantissa * power_of_two(x, exponent - 3 * third)).named("cube");
    // With a third of the bits, the estimate has an exact cube.
    const Value rough =
        leading_bits(polynomial(cube, cbrt_estimate), (fraction_bits(x) + 1) / 3).named("rough");
    const Value shortfall = ((cube - rough * rough * rough) / cube).named("shortfall");
    const Value root =
        multiply_add(rough * shortfall, polynomial(shortfall, cbrt_correction), rough).named("root");
    return select(isfinite(x) & (x != 0), flip_sign(root * power_of_two(x, third), x), x);
}

Value hypot(Value x, Value y) {
    // Moves the larger operand to where its square neither overflows nor underflows.
    const double far = by_type(x, 0x1p42, 0x1p340);
    const double step = by_type(x, 0x1p90, 0x1p720);
    const Value larger = max(abs(x), abs(y)).named("larger");
    const auto factor = [&](double if_huge) {
        return select(larger > far, if_huge, select(larger < 1 / far, x.like(1 / if_huge), 1));
    };
    const Value inward = factor(1 / step).named("inward");
    const Value a = opaque(x * inward).named("a");
    const Value b = opaque(y * inward).named("b");
    const Value root = apply(Op::sqrt, {multiply_add(a, a, b * b)}).named("root");
    return select(isinf(x) | isinf(y), infinity, root * factor(step));
}

}  // namespace vgpu::codegen::math
