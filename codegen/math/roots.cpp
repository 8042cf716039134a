// Quotients and roots: each refines an estimate by the error that it leaves.
#include <cmath>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

bool needs_correction(Expr x) {
    return !x.target().exact_division && !(x.target().fast && x.type() == float32);
}

/// Below this, the lower half of a number may be flushed to zero.
double smallest_split(Expr x) { return std::ldexp(smallest_normal(x), fraction_bits(x) + 3); }

/// x - a b with almost no rounding and no fused instruction, for a product that is close to x.
Expr split_residual(Expr x, Expr a, Expr b) {
    const Expr a_upper = upper_half(a).named("upper");
    const Expr b_upper = upper_half(b).named("upper");
    const Expr a_lower = opaque(a - a_upper).named("lower");
    const Expr b_lower = opaque(b - b_upper).named("lower");
    x = opaque(x - a_upper * b_upper).named("residual");
    x = opaque(x - a_upper * b_lower).named("residual");
    x = opaque(x - a_lower * b_upper).named("residual");
    return x - a_lower * b_lower;
}

/// A Newton step toward the solution of rough * factor = x, where `gain` is the reciprocal of the slope.
Expr refine(Expr rough, Expr factor, Expr x, Expr gain) {
    const bool fused = x.target().fused_multiply_add;
    const Expr residual =
        (fused ? multiply_add(-rough, factor, x) : split_residual(x, rough, factor)).named("residual");
    // Zeros, infinities and overflows fail this test, and are right as they are.
    Expr helps = abs(residual) < abs(x);
    if (!fused) {
        const Expr least = min(abs(x), min(abs(rough), abs(factor))).named("least");
        helps = helps & (least > smallest_split(x));
    }
    return select(helps, multiply_add(residual, gain, rough), rough);
}

/// One estimate serves as the root's and the slope's, where `sqrt` and a division would take three.
Expr sqrt_by_inverse(Expr x) {
    const Expr inverse = x.builder().builtin("inversesqrt", {x});
    const Expr rough = min(x * inverse, 0x1.fffffep63).named("rough");  // Its square must be finite.
    const Expr residual = multiply_add(-rough, rough, x).named("residual");
    // Zeros, infinity and NaN fail this test, and each is its own double and its own root.
    const Expr root =
        select(abs(residual) < x, multiply_add(residual, 0.5 * inverse, rough), x + x).named("root");
    return select(x < 0, not_a_number, root);
}

}  // namespace

Expr divide(Expr x, Expr y) {
    if (!needs_correction(x)) return x / y;
    // The reciprocal of a huge divisor would be flushed to zero.
    Expr factor = select(abs(y) > 0.5 / smallest_normal(y), y.like(0.125), 1);
    // The lower half of a tiny one would be too, and the reciprocal of a denormal is infinite.
    if (!x.target().fused_multiply_add)
        factor = select(abs(y) < smallest_split(y), std::ldexp(1.0, 2 * width_of(y)), factor);
    const Expr dividend = opaque(x * factor.named("factor"));
    const Expr divisor = opaque(y * factor);
    const Expr reciprocal = (1 / divisor.named("divisor")).named("reciprocal");
    const Expr rough = opaque(dividend.named("dividend") * reciprocal).named("rough");
    return refine(rough, divisor, dividend, reciprocal);
}

Expr sqrt(Expr x) {
    if (!needs_correction(x)) return emit(Prim::sqrt, {x});
    if (x.target().fused_multiply_add && x.type() == float32) return sqrt_by_inverse(x);
    const Expr rough = opaque(emit(Prim::sqrt, {x})).named("rough");
    return select(x < 0, not_a_number, refine(rough, rough, x, 0.5 / rough).named("root"));
}

Expr inverse_sqrt(Expr x) {
    const Expr inverse = x.builder().builtin("inversesqrt", {x});
    // GLSL leaves the other arguments open. NVIDIA's GPUs treat them as IEEE 754 does.
    if (x.target().fused_multiply_add) return inverse;
    return select(x > 0, inverse, select(x == 0, flip_sign(x.like(infinity), x), not_a_number));
}

Expr cbrt(Expr x) {
    const auto [mantissa, exponent] = decompose(abs(x), 1);
    const Expr third = convert(floor((convert(exponent, float32) + 0.5) * (1.0 / 3)), int32).named("third");
    const Expr cube = (mantissa * power_of_two(x, exponent - 3 * third)).named("cube");
    // With a third of the bits, the estimate has an exact cube.
    const Expr rough =
        leading_bits(polynomial(cube, cbrt_estimate), (fraction_bits(x) + 1) / 3).named("rough");
    const Expr shortfall = ((cube - rough * rough * rough) / cube).named("shortfall");
    const Expr root =
        multiply_add(rough * shortfall, polynomial(shortfall, cbrt_correction), rough).named("root");
    return select(isfinite(x) & (x != 0), flip_sign(root * power_of_two(x, third), x), x);
}

Expr hypot(Expr x, Expr y) {
    // Moves the larger operand to where its square neither overflows nor underflows.
    const double far = by_type(x, 0x1p42, 0x1p340);
    const double step = by_type(x, 0x1p90, 0x1p720);
    const Expr larger = max(abs(x), abs(y)).named("larger");
    const auto factor = [&](double if_huge) {
        return select(larger > far, if_huge, select(larger < 1 / far, x.like(1 / if_huge), 1));
    };
    const Expr inward = factor(1 / step).named("inward");
    const Expr a = opaque(x * inward).named("a");
    const Expr b = opaque(y * inward).named("b");
    const Expr root = apply(Op::sqrt, {multiply_add(a, a, b * b)}).named("root");
    return select(isinf(x) | isinf(y), infinity, root * factor(step));
}

}  // namespace vgpu::codegen::math
