// The branch cuts are C99's, as in NumPy: the sign of a zero says which side of a cut a number is on.
// Formulas avoid `abs`, whose slope at 0 would spoil the gradient on the axes.

#include "frontend/complex/formulas.hpp"

#include <cmath>
#include <numbers>

#include "frontend/array/elements.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

using std::numbers::ln2;

Pair swapped(const Pair& z) { return {z.im, z.re}; }
Pair scaled(const Pair& z, const Operand& factor) { return {z.re * factor, z.im * factor}; }
Pair either(const Array& condition, const Pair& a, const Pair& b) {
    return {where(condition, a.re, b.re), where(condition, a.im, b.im)};
}
Array with_sign_of(const Array& x, const Array& model) { return where(signbit(model), -x, x); }
Array has_nan(const Pair& z) { return isnan(z.re) | isnan(z.im); }
Array exceeds(const Pair& z, double bound) { return (abs(z.re) > bound) | (abs(z.im) > bound); }
double greatest_of(const Pair& z) { return greatest_float(type_of(z.re)); }

/// Zero stays zero, even if the other factor has overflowed.
Array scaled_by(const Array& small, const Array& large) {
    return small * where((small == 0) & !isfinite(large), 1, large);
}

Pair product(const Pair& a, const Pair& b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/// Smith's method, which squares nothing.
Pair quotient(const Pair& a, const Pair& b) {
    if (is_from_reals(b)) {
        const Array zero = copysign(b.im, b.re);
        const Array divisor = b.re + b.im;  // As below, a zero of either sign counts as +0.
        return {(a.re + a.im * zero) / divisor, (a.im - a.re * zero) / divisor};
    }
    const Array is_flat = abs(b.re) >= abs(b.im);
    const auto [major, minor] = either(is_flat, b, swapped(b));
    const auto [u, v] = either(is_flat, a, swapped(a));
    const Array ratio = where(major == 0, 0, minor / major);
    const Array divisor = where(major == 0, 0, major + minor * ratio);
    return {(u + v * ratio) / divisor, where(is_flat, v - u * ratio, u * ratio - v) / divisor};
}

Pair square_root(const Pair& z) {
    const auto& [x, y] = z;
    const Array is_huge = exceeds(z, greatest_of(z) / 8);
    const auto [u, v] = either(is_huge, scaled(z, 0.125), scaled(z, 2));
    const Array root = sqrt(where(u < 0, -u, u) + hypot(u, v));
    const Array major = where(isinf(y), INFINITY, where(is_huge, 2 * root, 0.5 * root));
    const Array minor = where((major == 0) | isinf(y), y, y / (2 * major));
    return either(x < 0, {with_sign_of(minor, y), with_sign_of(major, y)}, {major, minor});
}

/// A large real part goes in two halves, since the sine or the cosine may bring the result back in range.
Array needs_halves(const Array& x) { return abs(x) > std::log(greatest_float(type_of(x))) - 1; }

Pair exponential(const Pair& z) {
    const Array is_large = needs_halves(z.re);
    const Array first = exp(where(is_large, 0.5 * z.re, z.re));
    const Array second = where(is_large, first, 1);
    const Array has_no_angle = isinf(z.re) & !isfinite(z.im);
    const Array y = where(has_no_angle & (z.re < 0), 0, z.im);
    return {where(has_no_angle, first, cos(y) * first * second), scaled_by(scaled_by(sin(y), first), second)};
}

Pair exponential_minus_one(const Pair& z) {
    const Pair whole = exponential(z);
    return {where((z.re < 1) & isfinite(z.im), expm1(z.re) * cos(z.im) - 2 * square(sin(0.5 * z.im)),
                  whole.re - 1),
            whole.im};
}

Array log_of_length(const Pair& z) {
    const Array is_huge = exceeds(z, greatest_of(z) / 2);
    const auto [major, minor] = either(abs(z.re) >= abs(z.im), z, swapped(z));
    const auto [x, y] = either(is_huge, scaled(z, 0.5), z);
    const Array far = log(hypot(x, y));
    return where((abs(major) > 0.7) & (abs(major) < 1.5),
                 0.5 * log1p((major - 1) * (major + 1) + minor * minor), where(is_huge, far + ln2, far));
}

Pair logarithm(const Pair& z) { return {log_of_length(z), atan2(z.im, z.re)}; }

Pair logarithm_of_one_plus(const Pair& z) {
    const auto& [x, y] = z;
    const Pair whole = logarithm({1 + x, y});
    return {where(exceeds(z, 0.25), whole.re, 0.5 * log1p(x * (2 + x) + y * y)), whole.im};
}

Pair raised(const Pair& base, const Pair& exponent) {
    const Array is_zero = (base.re == 0) & (base.im == 0);
    const Array gives_one = (exponent.re == 0) & (exponent.im == 0);
    const Array of_zero = where(exponent.re > 0, 0, NAN).astype(type_of(base.re));
    const Pair result = either(is_zero, {of_zero, of_zero}, exponential(product(exponent, logarithm(base))));
    const Array is_special = gives_one & (is_zero | !isfinite(base.re) | !isfinite(base.im));
    return {where(is_special, 1, result.re), where(is_special, 0, result.im)};
}

/// sinh(z), or cosh(z) if `is_cosine`.
Pair hyperbolic(const Pair& z, bool is_cosine) {
    const Array is_large = needs_halves(z.re);
    const Array x = where(is_large, 0.5 * z.re, z.re);
    const Array even = cosh(x);
    const Array odd = sinh(x);
    const Array second = where(is_large, 2 * even, 1);
    const Pair factors = is_cosine ? Pair{even, odd} : Pair{odd, even};
    // Without an angle, a real part of zero or infinity stays, and so does an imaginary part of zero.
    const Array has_angle = isfinite(z.im);
    return {where(has_angle | !(isinf(z.re) | (factors.re == 0)), cos(z.im) * factors.re * second,
                  with_sign_of(factors.re, factors.re)),
            where(has_angle | (factors.im != 0), scaled_by(scaled_by(sin(z.im), factors.im), second), 0)};
}

Pair hyperbolic_tangent(const Pair& z) {
    const Array& x = z.re;
    const Array y = where(isinf(x) & !isfinite(z.im), copysign(0, z.im), z.im);
    const Array is_large = (abs(x) > 20) & isfinite(y);
    const Array divisor = square(sinh(x)) + square(cos(y));
    const Array tail = exp(-2 * with_sign_of(x, x));
    return {where(is_large, copysign(1, x), scaled_by(sinh(x) * cosh(x), 1 / divisor)),
            scaled_by(sin(y) * cos(y), where(is_large, 4 * tail, 1 / divisor))};
}

/// Kahan's formulas, which share the imaginary part but for its sign.
struct InverseSine {
    explicit InverseSine(const Pair& z) {
        const auto& [x, y] = z;
        const Array is_large = exceeds(z, 1e9);
        const Pair a = square_root({1 - x, -y});
        const Pair b = square_root({1 + x, y});
        // On the imaginary axis, the real part does not depend on y.
        const Array is_lost_on_axis = (x == 0) & isnan(y);
        const Array is_far = is_large | is_lost_on_axis;
        const Array height = where(is_lost_on_axis, 1, with_sign_of(y, y));
        rebind(of_sine, where(is_far, atan2(x, height), atan2(x, a.re * b.re - a.im * b.im)));
        rebind(of_cosine, where(is_far, atan2(height, x), 2 * atan2(a.re, b.re)));
        rebind(im,
               where(is_large, with_sign_of(log_of_length(z) + ln2, y), asinh(a.re * b.im - a.im * b.re)));
    }

    Array of_sine;
    Array of_cosine;
    Array im;
};

Pair inverse_sine(const Pair& z) {
    const InverseSine parts(z);
    return {parts.of_sine, parts.im};
}

Pair inverse_cosine(const Pair& z) {
    const InverseSine parts(z);
    return {parts.of_cosine, -parts.im};
}

Pair inverse_hyperbolic_cosine(const Pair& z) {
    const InverseSine parts(z);
    return {with_sign_of(parts.im, z.im),
            where(isnan(z.im), parts.of_cosine, with_sign_of(parts.of_cosine, z.im))};
}

Pair inverse_hyperbolic_tangent(const Pair& z) {
    const Array x = with_sign_of(z.re, z.re);
    const Array& y = z.im;
    const Array gap = hypot(1 - x, y);
    const Array re =
        where(gap < 0.5, 0.5 * (log(hypot(1 + x, y)) - log(gap)), 0.25 * log1p(4 * (x / gap) / gap));
    return {with_sign_of(where(isinf(gap) | ((x == 0) & isnan(y)), 0, re), z.re),
            where(isinf(gap) & !isnan(y), copysign(std::numbers::pi / 2, y),
                  0.5 * atan2(y, 0.5 * ((1 - x) * (1 + x) - y * y)))};
}

Pair direction(const Pair& z) {
    const Pair small = either(exceeds(z, greatest_of(z) / 2), scaled(z, 0.5), z);
    const Array length = hypot(small.re, small.im);
    return {where(length == 0, 0, small.re / length), where(length == 0, 0, small.im / length)};
}

std::optional<Pair> function_of(Op op, const Pair& z) {
    switch (op) {
        case Op::negative: return Pair{-z.re, -z.im};
        case Op::round: return Pair{round(z.re), round(z.im)};
        case Op::sign: return direction(z);
        case Op::sqrt: return square_root(z);
        case Op::exp: return exponential(z);
        case Op::exp2: return exponential(scaled(z, ln2));
        case Op::expm1: return exponential_minus_one(z);
        case Op::log: return logarithm(z);
        case Op::log2: return scaled(logarithm(z), std::numbers::log2e);
        case Op::log10: return scaled(logarithm(z), std::numbers::log10e);
        case Op::log1p: return logarithm_of_one_plus(z);
        case Op::sinh: return hyperbolic(z, false);
        case Op::cosh: return hyperbolic(z, true);
        case Op::tanh: return hyperbolic_tangent(z);
        case Op::sin: return swapped(hyperbolic(swapped(z), false));
        case Op::cos: return hyperbolic({-z.im, z.re}, true);
        case Op::tan: return swapped(hyperbolic_tangent(swapped(z)));
        case Op::asin: return inverse_sine(z);
        case Op::acos: return inverse_cosine(z);
        case Op::atan: return swapped(inverse_hyperbolic_tangent(swapped(z)));
        case Op::asinh: return swapped(inverse_sine(swapped(z)));
        case Op::acosh: return inverse_hyperbolic_cosine(z);
        case Op::atanh: return inverse_hyperbolic_tangent(z);
        default: return std::nullopt;
    }
}

/// By the real parts, and then by the imaginary ones.
Array precedes(const Pair& a, const Pair& b, bool or_equals) {
    return where(a.re == b.re, or_equals ? a.im <= b.im : a.im < b.im,
                 (a.re < b.re) & !isnan(a.im) & !isnan(b.im));
}

}  // namespace

std::optional<Array> apply_to_pairs(Op op, std::span<const Pair> operands) {
    const Pair& a = operands.front();
    const Pair& b = operands.back();
    switch (op) {
        case Op::add: return complex_of(a.re + b.re, a.im + b.im);
        case Op::subtract: return complex_of(a.re - b.re, a.im - b.im);
        case Op::multiply: return complex_of(product(a, b));
        case Op::divide: return complex_of(quotient(a, b));
        case Op::pow: return complex_of(raised(a, b));
        case Op::maximum: return complex_of(either(has_nan(a) | precedes(b, a, true), a, b));
        case Op::minimum: return complex_of(either(has_nan(a) | precedes(a, b, true), a, b));
        case Op::abs: return hypot(a.re, a.im);
        case Op::equal: return (a.re == b.re) & (a.im == b.im);
        case Op::not_equal: return (a.re != b.re) | (a.im != b.im);
        case Op::less: return precedes(a, b, false);
        case Op::less_equal: return precedes(a, b, true);
        case Op::isnan: return has_nan(a);
        case Op::isinf: return isinf(a.re) | isinf(a.im);
        case Op::isfinite: return isfinite(a.re) & isfinite(a.im);
        default: break;
    }
    const std::optional<Pair> result = function_of(op, a);
    return result ? std::optional(complex_of(*result)) : std::nullopt;
}

}  // namespace vgpu::frontend
