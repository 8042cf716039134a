// The circular functions and their inverses.
#include <numbers>

#include "codegen/math/angles.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

using std::numbers::pi;

Expr is_odd(Expr quarters) { return (quarters & 1) != 0; }

// sin(x) and cos(x) differ only in their last choice, so a kernel that has both computes the rest once.
struct Phasor {
    explicit Phasor(const Angle& angle)
        : square((angle.rest * angle.rest).named("square")),
          sine((angle.rest * polynomial(square, sin_series)).named("sine")),
          cosine(polynomial(square, cos_series).named("cosine")),
          half_turns(convert(angle.quarters, signed_type(square)) << (width_of(square) - 2)) {}

    Expr square;
    Expr sine;        ///< Of the angle's rest.
    Expr cosine;      ///< Likewise.
    Expr half_turns;  ///< The top bit tells whether their number is odd.
};

Expr sine_of(const Angle& angle) {
    const Phasor p(angle);
    return flip_sign(select(is_odd(angle.quarters), p.cosine, p.sine).named("value"), p.half_turns);
}

Expr cosine_of(const Angle& angle) {
    const Phasor p(angle);
    return flip_sign(select(is_odd(angle.quarters), -p.sine, p.cosine).named("value"), p.half_turns);
}

Expr tangent_of(const Angle& angle) {
    const Expr r = angle.rest;
    const Expr tangent = copysign(odd_polynomial(r, tan_series), r).named("tangent");
    return select(is_odd(angle.quarters), apply(Op::divide, {r.like(-1), tangent}), tangent);
}

/// The branch comes last, so that all before it can be shared with another function of the same angle.
Expr circular(Expr x, const std::string& name, Expr (*function)(const Angle&), const Table& half_pi) {
    const Helper large(name + "_large", [function](Expr y) { return function(reduce_large_angle(y)); });
    const Expr usual = function(reduce_small_angle(x, half_pi)).named("usual");
    return call_if(is_large_angle(x), usual, large, {x});
}

/// turn - angle, where `turn` is pi/2 or pi, with the part of it that one float cannot hold.
Expr subtract_from(double turn, Expr angle) {
    const auto parts = pi_parts(angle);
    return parts[0] * (turn / pi) - opaque(angle - parts[1] * (turn / pi));
}

/// The series for asin converges well up to 1/2. Beyond that, acos a = 2 asin sqrt((1 - a) / 2).
struct Arc {
    Expr is_cosine;
    Expr angle;  ///< acos |x| or asin |x|.
};

Arc arc_of(Expr x) {
    const Expr is_cosine = (abs(x) > 0.5).named("is_cosine");
    const Expr square = select(is_cosine, multiply_add(abs(x), -0.5, 0.5), x * x).named("square");
    const Expr sine = select(is_cosine, apply(Op::sqrt, {square}), abs(x)).named("sine");
    const Expr angle = multiply_add(polynomial(square, asin_series) * square, sine, sine).named("arc");
    return {is_cosine, select(is_cosine, 2 * angle, angle).named("angle")};
}

/// The angle in the first quadrant whose tangent is `slope`, or 1 / `slope` where it is steep.
Expr first_quadrant(Expr slope, Expr is_steep) {
    const Expr angle = odd_polynomial(slope.named("slope"), atan_series).named("arc");
    return select(is_steep, subtract_from(pi / 2, angle), angle).named("angle");
}

}  // namespace

Expr sin(Expr x) {
    const Expr sine = circular(x, "sin", sine_of, half_pi_parts);
    // Rearranged, the series loses the sign of a zero.
    return x.target().keeps_order ? sine : select(abs(x) < 1e-20, x, sine);
}

Expr cos(Expr x) { return circular(x, "cos", cosine_of, half_pi_parts); }
// Near a pole, all of the result's digits come from those that cancel in the reduction.
Expr tan(Expr x) { return circular(x, "tan", tangent_of, half_pi_fine_parts); }

Expr asin(Expr x) {
    const auto [is_cosine, angle] = arc_of(x);
    return flip_sign(select(is_cosine, subtract_from(pi / 2, angle), angle), x);
}

Expr acos(Expr x) {
    const auto [is_cosine, angle] = arc_of(x);
    const Expr near_ends = select(signbit(x), subtract_from(pi, angle), angle).named("near_ends");
    return select(is_cosine, near_ends, subtract_from(pi / 2, flip_sign(angle, x)));
}

Expr atan(Expr x) {
    const Expr is_steep = (abs(x) > 1).named("is_steep");
    return flip_sign(
        first_quadrant(select(is_steep, apply(Op::divide, {x.like(1), abs(x)}), abs(x)), is_steep), x);
}

Expr atan2(Expr y, Expr x) {
    y.named("y");
    x.named("x");
    const Expr is_steep = (magnitude_bits(y) > magnitude_bits(x)).named("is_steep");
    const Expr smaller = abs(select(is_steep, x, y)).named("smaller");
    const Expr larger = abs(select(is_steep, y, x)).named("larger");
    // A device that keeps denormals may still be unable to divide by them.
    const Expr lift = select(larger < smallest_normal(x), x.like(0x1p64), 1).named("lift");
    const Expr ratio = apply(Op::divide, {smaller * lift, larger * lift}).named("ratio");
    const Expr slope = select(larger == 0, 0, select(isinf(smaller), 1, ratio));
    const Expr angle = first_quadrant(slope, is_steep);
    return keep_nan(larger, flip_sign(select(signbit(x), subtract_from(pi, angle), angle), y));
}

}  // namespace vgpu::codegen::math
