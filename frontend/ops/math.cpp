#include "vgpu/math.hpp"

#include <cmath>
#include <numbers>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/ops/mixed.hpp"
#include "vgpu/creation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;

namespace {

Array own_type(Name name, const Operand& x) { return to_array(name, x, common_type(x)); }

/// Integers are whole already.
Array whole(Op op, const Operand& x) {
    return ir::is_inexact(common_type(x)) ? apply(op, {x}) : own_type(ir::info(op).name, x);
}

Array scaled(Name name, const Operand& x, double factor) {
    const DType type = common_type(x);
    if (ir::is_complex(type)) fail_on_complex(name);
    return apply(name, Op::multiply, working_type(type), {x, factor}).astype(real_type(type));
}

Array ignoring_nan(Name name, Op op, const Operand& a, const Operand& b) {
    Array extreme = apply(name, op, {a, b});
    if (!ir::is_inexact(type_of(extreme))) return extreme;
    const Array x = to_array(name, a, type_of(extreme), place_of(extreme));
    const Array y = to_array(name, b, type_of(extreme), place_of(extreme));
    return where(isnan(x), y, where(isnan(y), x, extreme));
}

Array round_integers(const Array& x, std::int64_t digits) {
    constexpr int digits_of_uint64 = 19;
    std::uint64_t unit = 1;
    for (int k = 0; k < std::min<std::int64_t>(digits, digits_of_uint64); ++k) unit *= 10;
    if (digits > digits_of_uint64 || !fits(unit, type_of(x))) return x * 0;
    const Array below = floor_divide(x, unit);
    const Array rest = x - below * unit;
    return (below + (rest + (below & 1) > unit / 2)) * unit;
}

/// As in NumPy, this keeps small powers of Gaussian integers exact.
Array by_squaring(const Array& z, int exponent) {
    if (exponent <= 1)
        return exponent == 1 ? z : exponent == 0 ? ones_like(z) : 1 / by_squaring(z, -exponent);
    const Array even = square(by_squaring(z, exponent / 2));
    return exponent % 2 == 0 ? even : even * z;
}

}  // namespace

// The functions that are one op.
#define VGPU_UNARY(name) \
    Array name(const Operand& x) { return apply(Op::name, {x}); }
#define VGPU_BINARY(name) \
    Array name(const Operand& a, const Operand& b) { return apply(Op::name, {a, b}); }

// clang-format off
VGPU_UNARY(abs) VGPU_UNARY(sign) VGPU_UNARY(sqrt) VGPU_UNARY(cbrt) VGPU_UNARY(erf)
VGPU_UNARY(exp) VGPU_UNARY(exp2) VGPU_UNARY(expm1)
VGPU_UNARY(log) VGPU_UNARY(log2) VGPU_UNARY(log10) VGPU_UNARY(log1p)
VGPU_UNARY(sin) VGPU_UNARY(cos) VGPU_UNARY(tan) VGPU_UNARY(asin) VGPU_UNARY(acos) VGPU_UNARY(atan)
VGPU_UNARY(sinh) VGPU_UNARY(cosh) VGPU_UNARY(tanh) VGPU_UNARY(asinh) VGPU_UNARY(acosh) VGPU_UNARY(atanh)
VGPU_UNARY(isnan) VGPU_UNARY(isinf) VGPU_UNARY(isfinite) VGPU_UNARY(signbit)
VGPU_BINARY(maximum) VGPU_BINARY(minimum) VGPU_BINARY(copysign) VGPU_BINARY(hypot)
VGPU_BINARY(floor_divide) VGPU_BINARY(remainder) VGPU_BINARY(fmod)
#undef VGPU_UNARY
#undef VGPU_BINARY

Array where(const Operand& condition, const Operand& a, const Operand& b) {
    // clang-format on
    return apply("where", Op::where, common_type(a, b), {condition, a, b});
}

Array atan2(const Operand& y, const Operand& x) { return apply(Op::atan2, {y, x}); }

Array fmax(const Operand& a, const Operand& b) { return ignoring_nan("fmax", Op::maximum, a, b); }
Array fmin(const Operand& a, const Operand& b) { return ignoring_nan("fmin", Op::minimum, a, b); }

Array clip(const Operand& x, const Operand& low, const Operand& high) {
    const DType type = common_type(x, low, high);
    const Array raised =
        apply("clip", Op::maximum, type, {to_array("clip", x, type, place_among({x, low, high})), low});
    return apply("clip", Op::minimum, type, {raised, high});
}

Array nextafter(const Operand& a, const Operand& b) {
    const DType type = real_type(common_type(a, b));
    if (ir::is_complex(type)) fail_on_complex("nextafter");
    const Array x = to_array("nextafter", a, type, place_among({a, b}));
    const Array y = to_array("nextafter", b, type, place_of(x));
    const DType word = type == float16 ? uint16 : type == float32 ? uint32 : uint64;
    const Array bits = primitive::bitcast(x, word);
    const Array least = (signbit(y).astype(word) << (8 * ir::bytes_of(type) - 1)) | 1;
    const Array next =
        where(x == 0, least, where(apply("nextafter", Op::less, {x, y}) == (x > 0), bits + 1, bits - 1));
    return where(isnan(x) | isnan(y), x + y, where(x == y, y, primitive::bitcast(next, type)));
}

Array reciprocal(const Operand& x) {
    return apply("reciprocal", Op::divide, real_type(common_type(x)), {1, x});
}

Array floor(const Operand& x) { return whole(Op::floor, x); }
Array ceil(const Operand& x) { return whole(Op::ceil, x); }
Array trunc(const Operand& x) { return whole(Op::trunc, x); }
Array round(const Operand& x) { return whole(Op::round, x); }

Array round(const Operand& x, AnyInteger decimals) {
    constexpr std::int64_t beyond_any_type = 400;
    const std::int64_t digits = std::clamp(decimals.value, -beyond_any_type, beyond_any_type);
    const Array a = own_type("round", x);
    const DType type = type_of(a);
    if (is_complex(a)) return in_parts(a, [&](const Array& part) { return round(part, decimals); });
    if (!ir::is_float(type))
        return digits >= 0 ? a : round_integers(a.astype(type == bool_ ? uint8 : type), -digits).astype(type);
    const Array wide = a.astype(working_type(type));
    const double scale = std::min(std::pow(10.0, std::abs(digits)), greatest_float(type_of(wide)));
    if (digits < 0) return (round(wide / scale) * scale).astype(type);
    const Array shifted = wide * scale;
    return where(isfinite(shifted), round(shifted) / scale, wide).astype(type);
}

Array pow(const Operand& base, const Operand& exponent) {
    const DType type = common_type(base, exponent);
    if (Access::array(exponent) != nullptr || type == bool_ || Access::scalar(exponent).imag != 0)
        return apply(Op::pow, {base, exponent});
    const double n = Access::scalar(exponent).real;
    if (n < 0 && !ir::is_inexact(type)) {
        fail("pow: {} cannot be raised to the negative power {}: convert it to a float", to_string(type), n);
    }
    // These few exponents are common, and far cheaper than the general case.
    const Array x = to_array("pow", base, type);
    if (n == 2) return x * x;
    if (n == 3) return x * x * x;
    if (n == 4) return square(x * x);
    if (n == 0.5) return sqrt(x);
    if (n == -1) return 1 / x;
    if (is_complex(x) && std::abs(n) < 100 && n == std::trunc(n)) return by_squaring(x, static_cast<int>(n));
    return apply(Op::pow, {x, exponent});
}

Array power(const Operand& base, const Operand& exponent) { return pow(base, exponent); }

Array square(const Operand& x) {
    const DType type = common_type(x);
    const Array a = to_array("square", x, type == bool_ ? int8 : type);
    return a * a;
}

Array logaddexp(const Operand& a, const Operand& b) {
    const DType type = common_type(a, b);
    if (ir::is_complex(type)) fail_on_complex("logaddexp");
    ir::Place* place = place_among({a, b});
    const Array x = to_array("logaddexp", a, real_type(type), place).astype(working_type(type));
    const Array y = to_array("logaddexp", b, real_type(type), place).astype(working_type(type));
    // Either order is right at a tie, for every derivative too. `maximum` would average the two, and lose the
    // second.
    const Array ascends = apply("logaddexp", Op::less, {x, y});
    const Array high = where(ascends, y, x);
    // Equal infinities have no difference.
    const Array gap = where(isinf(x) & (x == y), 0, where(ascends, x, y) - high);
    return (high + log1p(exp(gap))).astype(real_type(type));
}

Array degrees(const Operand& x) { return scaled("degrees", x, 180 / std::numbers::pi); }
Array radians(const Operand& x) { return scaled("radians", x, std::numbers::pi / 180); }

Array nan_to_num(const Operand& x, double nan) {
    Array a = own_type("nan_to_num", x);
    if (is_complex(a)) return in_parts(a, [&](const Array& part) { return nan_to_num(part, nan); });
    if (!ir::is_float(type_of(a))) return a;
    const double greatest = greatest_float(type_of(a));
    return where(isnan(a), nan, clip(a, -greatest, greatest));
}

Array logical_and(const Operand& a, const Operand& b) {
    return apply("logical_and", Op::bitwise_and, bool_, {a, b});
}
Array logical_or(const Operand& a, const Operand& b) {
    return apply("logical_or", Op::bitwise_or, bool_, {a, b});
}
Array logical_xor(const Operand& a, const Operand& b) {
    return apply("logical_xor", Op::bitwise_xor, bool_, {a, b});
}
Array logical_not(const Operand& x) { return apply("logical_not", Op::invert, bool_, {x}); }

Array isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
    const DType type = real_type(common_type(a, b));
    ir::Place* place = place_among({a, b});
    if (loses_digits(a, type) || loses_digits(b, type)) {
        const Array gap = abs(difference_as("isclose", float32, a, b));
        return isfinite(gap) &
               ((gap == 0) | (gap <= atol + rtol * abs(to_array("isclose", b, float32, place))));
    }
    const Array x = to_array("isclose", a, type, place);
    const Array y = to_array("isclose", b, type, place);
    const Array equal = apply("isclose", Op::equal, {x, y});
    const Array close = equal | (isfinite(x) & isfinite(y) & (abs(x - y) <= atol + rtol * abs(y)));
    return equal_nan ? close | (isnan(x) & isnan(y)) : close;
}

bool allclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
    const Array close = isclose(a, b, rtol, atol, equal_nan);
    check_closed("allclose", close);
    return all(close).item<bool>();
}

bool array_equal(const Array& a, const Array& b, bool equal_nan) {
    if (shape_of(a) != shape_of(b)) return false;
    check_same_device("array_equal", a, b);
    const Array equal = a == b;
    check_closed("array_equal", equal);
    return all(equal_nan ? equal | (isnan(a) & isnan(b)) : equal).item<bool>();
}

}  // namespace vgpu
