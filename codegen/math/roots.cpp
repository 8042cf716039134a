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

/// Below this, the lower half of a number may be flushed to zero.
double smallest_split(Value x) { return std::ldexp(smallest_normal(x), fraction_bits(x) + 3); }

/// x - a b with almost no rounding and no fused instruction, for a product that is close to x.
Value split_residual(Value x, Value a, Value b) {
    const Value a_upper = upper_half(a).named("upper");
    const Value b_upper = upper_half(b).named("upper");
    const Value a_lower = opaque(a - a_upper).named("lower");
    const Value b_lower = opaque(b - b_upper).named("lower");
    x = opaque(x - a_upper * b_upper).named("residual");
    x = opaque(x - a_upper * b_lower).named("residual");
    x = opaque(x - a_lower * b_upper).named("residual");
    return x - a_lower * b_lower;
}

/// A Newton step toward the solution of rough * factor = x, where `gain` is the reciprocal of the slope.
Value refine(Value rough, Value factor, Value x, Value gain) {
    const bool fused = x.target().fused_multiply_add;
    const Value residual =
        (fused ? multiply_add(-rough, factor, x) : split_residual(x, rough, factor)).named("residual");
    // Zeros, infinities and overflows fail this test, and are right as they are.
    Value helps = abs(residual) < abs(x);
    if (!fused) {
        const Value least = min(abs(x), min(abs(rough), abs(factor))).named("least");
        helps = helps & (least > smallest_split(x));
    }
    return select(helps, multiply_add(residual, gain, rough), rough);
}

/// One estimate serves as the root's and the slope's, where `sqrt` and a division would take three.
Value sqrt_by_inverse(Value x) {
    const Value inverse = x.builder().builtin("inversesqrt", {x});
    const Value rough = min(x * inverse, 0x1.fffffep63).named("rough");  // Its square must be finite.
    const Value residual = multiply_add(-rough, rough, x).named("residual");
    // Zeros, infinity and NaN fail this test, and each is its own double and its own root.
    const Value root =
        select(abs(residual) < x, multiply_add(residual, 0.5 * inverse, rough), x + x).named("root");
    return select(x < 0, not_a_number, root);
}

}  // namespace

Value divide(Value x, Value y) {
    if (!needs_correction(x)) return x / y;
    // The reciprocal of a huge divisor would be flushed to zero.
    Value factor = select(abs(y) > 0.5 / smallest_normal(y), y.like(0.125), 1);
    // The lower half of a tiny one would be too, and the reciprocal of a denormal is infinite.
    if (!x.target().fused_multiply_add)
        factor = select(abs(y) < smallest_split(y), std::ldexp(1.0, 2 * width_of(y)), factor);
    const Value dividend = opaque(x * factor.named("factor"));
    const Value divisor = opaque(y * factor);
    const Value reciprocal = (1 / divisor.named("divisor")).named("reciprocal");
    const Value rough = opaque(dividend.named("dividend") * reciprocal).named("rough");
    return refine(rough, divisor, dividend, reciprocal);
}

Value sqrt(Value x) {
    if (!needs_correction(x)) return emit(Prim::sqrt, {x});
    if (x.target().fused_multiply_add && x.type() == float32) return sqrt_by_inverse(x);
    const Value rough = opaque(emit(Prim::sqrt, {x})).named("rough");
    return select(x < 0, not_a_number, refine(rough, rough, x, 0.5 / rough).named("root"));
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
