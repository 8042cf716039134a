// Functions built on ln x = k ln 2 + ln m, where m lies between sqrt(1/2) and sqrt(2).
#include <numbers>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

using std::numbers::ln2;

constexpr double lowest_mantissa = std::numbers::sqrt2 / 2;

/// Beyond this, 1 is lost beside x^2.
constexpr double huge = 0x1p28;

/// ln(1 + f), where 1 + f is a mantissa.
Expr small_log1p(Expr f) {
    f.named("f");
    return multiply_add(f * f, polynomial(f, log_series), f).named("ln_mantissa");
}

/// Makes a logarithm in some base from k and ln m.
using Assembly = Expr (*)(Expr k, Expr ln_mantissa);

Expr natural(Expr k, Expr ln_mantissa) { return multiply_add(k, ln2, ln_mantissa); }
Expr binary(Expr k, Expr ln_mantissa) { return multiply_add(ln_mantissa, std::numbers::log2e, k); }

/// Rounds only once at full size, so that powers of ten come out exact.
Expr decimal(Expr k, Expr ln_mantissa) {
    const auto parts = log10_of_2_parts(k);
    return multiply_add(k, parts[0], opaque(multiply_add(k, parts[1], ln_mantissa * std::numbers::log10e)));
}

Expr assemble(Assembly assembly, const Decomposed& x) {
    const Expr k = convert(x.exponent, x.mantissa.type()).named("k");
    return assembly(k, small_log1p(opaque(x.mantissa - 1)));
}

/// `result` for a positive finite `x`, and otherwise the logarithm of `x`.
Expr with_log_limits(Expr x, Expr result) {
    return select(x == 0, -infinity, select(signbit(x), not_a_number, select(isfinite(x), result, x)));
}

Expr logarithm(Expr x, const std::string& name, Assembly assembly) {
    const Helper rare(name + "_rare", [assembly](Expr y) {
        return with_log_limits(y, assemble(assembly, decompose(y, lowest_mantissa)).named("finite_case"));
    });
    const Expr usual = assemble(assembly, decompose_normal(x, lowest_mantissa)).named("usual");
    // One unsigned comparison finds all that is not a positive normal number.
    const std::uint64_t first = bits_in(x, smallest_normal(x));
    return call_if(bits_of(x) - first >= bits_in(x, infinity) - first, usual, rare, {x});
}

/// ln(1 + `excess`), or ln 2x for an `x` so large that computing `excess` may have overflowed.
Expr log1p_or_log_of_double(Expr excess, Expr x) {
    const Expr is_huge = (x > huge).named("is_huge");
    const Expr result = apply(Op::log1p, {select(is_huge, x - 1, excess.named("excess"))}).named("result");
    return select(is_huge, result + ln2, result);
}

}  // namespace

Expr log(Expr x) { return logarithm(x, "log", natural); }
Expr log2(Expr x) { return logarithm(x, "log2", binary); }
Expr log10(Expr x) { return logarithm(x, "log10", decimal); }

Expr log1p(Expr x) {
    const Expr sum = opaque(x + 1).named("sum");
    const Expr exponent = decompose_normal(sum, lowest_mantissa).exponent;
    // The mantissa less 1 comes from x itself, since the sum has lost its low bits.
    const Expr f = opaque(scale(x, -exponent)) + opaque(scale(x.like(1), -exponent) - 1);
    const Expr result = natural(convert(exponent, x.type()), small_log1p(f)).named("result");
    // A test for equality with zero would let a driver drop the sign of -0.
    return select(abs(x) < 1e-20, x, with_log_limits(sum, result));
}

Expr asinh(Expr x) {
    const Expr square = (x * x).named("square");
    const Expr root = apply(Op::sqrt, {square + 1}).named("root");
    return flip_sign(log1p_or_log_of_double(abs(x) + apply(Op::divide, {square, root + 1}), abs(x)), x);
}

Expr acosh(Expr x) {
    const Expr past_one = opaque(x - 1).named("past_one");
    const Expr root = apply(Op::sqrt, {multiply_add(past_one, past_one, 2 * past_one)}).named("root");
    return select(x < 1, not_a_number, log1p_or_log_of_double(past_one + root, x));
}

Expr atanh(Expr x) {
    // 2a / (1 - a), with its leading term kept exact.
    const Expr twice = (2 * abs(x)).named("twice");
    const Expr excess = (twice + apply(Op::divide, {twice * abs(x), 1 - abs(x)})).named("excess");
    return select(abs(x) > 1, not_a_number, flip_sign(0.5 * apply(Op::log1p, {excess}), x));
}

}  // namespace vgpu::codegen::math
