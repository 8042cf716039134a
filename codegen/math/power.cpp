// x^y. For floats it is e^(y ln x), which magnifies any error in ln x, so that is computed with extra bits.
#include <numbers>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

/// The sum of two floats, which has about one and a half times their precision.
struct Wide {
    Expr head;
    Expr tail;

    Expr rounded() const { return head + tail; }
};

/// The same number, with a head short enough to multiply exactly.
Wide split(const Wide& a, const std::string& name) {
    const Expr head = upper_half(a.rounded()).named(name + "_head");
    return {head, opaque(opaque(a.head - head) + a.tail).named(name + "_tail")};
}

/// Both factors must be split.
Wide operator*(const Wide& a, const Wide& b) {
    return {opaque(a.head * b.head), opaque(multiply_add(a.head, b.tail, a.tail * b.rounded()))};
}

/// The first head must be zero or the larger.
Wide operator+(const Wide& a, const Wide& b) {
    const Expr head = opaque(a.head + b.head);
    const Expr lost = opaque(opaque(a.head - head) + b.head);
    return {head, opaque(lost + (a.tail.is_number() ? b.tail : opaque(a.tail + b.tail)))};
}

/// `k` times a constant in two parts, which makes the head exact.
Wide multiple_of_ln2(Expr k) { return {opaque(k * ln2_parts(k)[0]), k * ln2_parts(k)[1]}; }

/// ln x for a positive finite x, from ln m = 2 atanh(s) = s (2 + s^2 (2/3 + ...)), where s = (m - 1) / (m +
/// 1).
Wide wide_log(Expr x) {
    const auto [mantissa, exponent] = decompose(x, std::numbers::sqrt2 / 2);
    const Expr f = opaque(mantissa - 1).named("f");
    const Wide divisor = split({2, f}, "divisor");
    const Expr reciprocal = (1 / (f + 2)).named("reciprocal");
    const Expr head = upper_half(f * reciprocal).named("s_head");
    const Expr rest = opaque(f - head * divisor.head) - head * divisor.tail;
    const Wide s{head, opaque(rest * reciprocal).named("s_tail")};

    const Wide square = split(s * s, "square");
    const Expr z = square.rounded().named("z");
    const auto two_thirds = two_thirds_parts(x);
    const Wide series =
        split({two_thirds[0], opaque(multiply_add(z, polynomial(z, atanh_series), two_thirds[1]))}, "series");
    const Wide factor = split(Wide{2, 0} + square * series, "factor");
    return split(multiple_of_ln2(convert(exponent, x.type()).named("octaves")) + s * factor, "ln");
}

/// e^a, with so little error before its last rounding that a result which a float can hold is exact.
Expr wide_exp(const Wide& a) {
    const Expr rough = a.rounded().named("rough");
    const double limit = exp_limit(rough);
    const Whole k = nearest_integer(rough, std::numbers::log2e);
    const Wide whole = multiple_of_ln2(k.as_float);
    const Wide reduced{opaque(a.head - whole.head).named("r_head"),
                       opaque(a.tail - whole.tail).named("r_tail")};
    const Expr r = reduced.rounded().named("r");
    const Wide growth{reduced.head,
                      opaque(multiply_add(r * r, polynomial(r, exp_series), reduced.tail)).named("growth")};
    const Expr result = scale((Wide{1, 0} + growth).rounded(), k.as_int).named("in_range");
    return select(rough > limit, infinity, select(rough < -limit, 0, result));
}

/// x^y for a positive finite x.
Expr positive_pow(Expr x, Expr y) {
    // Any larger exponent gives 0, 1 or infinity too, and could overflow on the way.
    const Expr bounded = clamp(y, -0x1p70, 0x1p70).named("bounded");
    const Expr head = upper_half(bounded).named("y_head");
    return wide_exp(wide_log(x) * Wide{head, opaque(bounded - head).named("y_tail")});
}

Expr float_pow(Expr x, Expr y) {
    const Expr usual = call({"positive_pow", positive_pow}, {abs(x), y}).named("usual");
    const Expr at_limit = select((x == 0) ^ signbit(y), 0, x.like(infinity)).named("at_limit");
    const Expr is_limit = ((x == 0) | isinf(x)).named("is_limit");
    const Expr magnitude = select(is_limit, at_limit, usual).named("magnitude");

    const Expr is_whole = (floor(y) == y).named("is_whole");
    const Expr is_odd = (is_whole & (floor(0.5 * y) != 0.5 * y)).named("is_odd");
    const Expr undefined = (isnan(x) | isnan(y) | (signbit(x) & ~is_limit & ~is_whole)).named("undefined");
    const Expr result =
        select(undefined, not_a_number, select(is_odd, flip_sign(magnitude, x), magnitude)).named("result");
    const Expr is_one = (bits_of(x) == bits_in(x, 1)) | (magnitude_bits(y) == 0);
    return select(is_one, 1, result);
}

/// Multiplies `product` by the powers of `base` that the low `count` bits of `exponent` call for.
/// Leaves `base` ready for the next bit.
Expr multiply_powers(Expr product, Expr& base, Expr exponent, int count) {
    for (int bit = 0; bit < count; ++bit) {
        product =
            select((exponent & (std::uint64_t{1} << bit)) != 0, product * base, product).named("product");
        base = (base * base).named("power");
    }
    return product;
}

/// An exponent with more bits than this overflows for every base but 0, 1 and -1.
constexpr int usual_exponent_bits = 6;

Expr wrapping_pow(Expr product, Expr base, Expr exponent) {
    const int count = width_of(base) - usual_exponent_bits;
    base.named("base");
    return multiply_powers(product.named("factor"), base, exponent.named("exponent"), count);
}

Expr integer_pow(Expr x, Expr y) {
    Expr base = x;
    const Expr usual = multiply_powers(x.like(1), base, y, usual_exponent_bits);
    const Expr rest = (y >> usual_exponent_bits).named("rest");
    const Expr result = call_if(rest > 0, usual, {"wrapping_pow", wrapping_pow}, {usual, base, rest});
    return ir::is_signed(x.type()) ? select((y < 0) & (abs(x) != 1), 0, result) : result;
}

}  // namespace

Expr pow(Expr x, Expr y) { return ir::is_float(x.type()) ? float_pow(x, y) : integer_pow(x, y); }

}  // namespace vgpu::codegen::math
