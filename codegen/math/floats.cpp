#include "codegen/math/floats.hpp"

#include <bit>
#include <cmath>

#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

std::uint64_t sign_mask(Expr x) { return std::uint64_t{1} << (width_of(x) - 1); }

/// The float whose exponent field holds the int32 `field`, and whose fraction is zero.
Expr from_exponent_field(Expr model, Expr field) {
    return bitcast(convert(field, signed_type(model)) << fraction_bits(model), model.type());
}

}  // namespace

Expr bits_of(Expr x) { return bitcast(x, unsigned_type(x)); }

std::uint64_t bits_in(Expr x, double number) {
    if (x.type() == float64) return std::bit_cast<std::uint64_t>(number);
    return std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

Expr magnitude_bits(Expr x) { return bits_of(x) & (sign_mask(x) - 1); }

Expr flip_sign(Expr x, Expr word) { return bitcast(bits_of(x) ^ (bits_of(word) & sign_mask(x)), x.type()); }

Expr keep_nan(Expr x, Expr result) { return select(isnan(x), x, result); }

Expr leading_bits(Expr x, int count) {
    return bitcast(bits_of(x) & (~std::uint64_t{0} << (fraction_bits(x) + 1 - count)), x.type());
}

Expr upper_half(Expr x) { return leading_bits(x, (fraction_bits(x) + 1) / 2); }

Expr polynomial(Expr x, const Table& coefficients) {
    const std::span<const double> c = coefficients(x);
    Expr sum = c.back();
    for (std::size_t k = c.size() - 1; k-- > 0;) sum = multiply_add(sum, x, c[k]).named("p");
    return sum;
}

Expr odd_polynomial(Expr x, const Table& coefficients) {
    const Expr square = (x * x).named("square");
    return multiply_add(polynomial(square, coefficients) * square, x, x);
}

Whole nearest_integer(Expr x, double factor) {
    // Adding this pushes the fraction out of the mantissa, whose low bits are then the integer.
    const double shifter = std::ldexp(1.5, fraction_bits(x));
    const Expr shifted =
        opaque(factor == 1 ? x + shifter : multiply_add(x, factor, shifter)).named("shifted");
    const Expr low_word = convert(bitcast(shifted, signed_type(x)), int32);
    return {opaque(shifted - shifter).named("k"),
            x.type() == float32 ? low_word - bits_in(x, shifter) : low_word};
}

Expr subtract_multiple(Expr x, Expr k, const Table& parts) {
    for (const double part : parts(x)) x = opaque(multiply_add(k, -part, x)).named("r");
    return x;
}

Expr power_of_two(Expr model, Expr n) { return from_exponent_field(model, n + exponent_bias(model)); }

Expr scale(Expr x, Expr n) {
    const Expr fields = (n + 2 * exponent_bias(x)).named("fields");
    const Expr first = (fields >> 1).named("first_field");
    return opaque(x * from_exponent_field(x, first)) * from_exponent_field(x, fields - first);
}

Decomposed decompose_normal(Expr x, double lowest) {
    const Expr bits = bitcast(x, signed_type(x));
    const Expr exponent = ((bits - bits_in(x, lowest)) >> fraction_bits(x)).named("exponent");
    const Expr mantissa = bitcast(bits - (exponent << fraction_bits(x)), x.type()).named("mantissa");
    return {mantissa, convert(exponent, int32)};
}

Decomposed decompose(Expr x, double lowest) {
    const int lift = width_of(x);
    const Expr denormal = (x < smallest_normal(x)).named("denormal");
    const auto [mantissa, exponent] =
        decompose_normal(select(denormal, x * std::ldexp(1.0, lift), x), lowest);
    return {mantissa, select(denormal, exponent - lift, exponent)};
}

}  // namespace vgpu::codegen::math
