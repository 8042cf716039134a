#include "codegen/math/floats.hpp"

#include <bit>
#include <cmath>

#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

std::uint64_t sign_mask(Value x) { return std::uint64_t{1} << (width_of(x) - 1); }

/// The float whose exponent field holds the int32 `field`, and whose fraction is zero.
Value from_exponent_field(Value model, Value field) {
    return bitcast(convert(field, signed_type(model)) << fraction_bits(model), model.type());
}

}  // namespace

Value bits_of(Value x) { return bitcast(x, unsigned_type(x)); }

std::uint64_t bits_in(Value x, double number) {
    if (x.type() == float64) return std::bit_cast<std::uint64_t>(number);
    return std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

Value magnitude_bits(Value x) { return bits_of(x) & (sign_mask(x) - 1); }

Value flip_sign(Value x, Value word) {
    return bitcast(bits_of(x) ^ (bits_of(word) & sign_mask(x)), x.type());
}

Value keep_nan(Value x, Value result) { return select(isnan(x), x, result); }

Value leading_bits(Value x, int count) {
    return bitcast(bits_of(x) & (~std::uint64_t{0} << (fraction_bits(x) + 1 - count)), x.type());
}

Value upper_half(Value x) { return leading_bits(x, (fraction_bits(x) + 1) / 2); }

Value polynomial(Value x, const Table& coefficients) {
    const std::span<const double> c = coefficients(x);
    Value sum = c.back();
    for (std::size_t k = c.size() - 1; k-- > 0;) sum = multiply_add(sum, x, c[k]).named("p");
    return sum;
}

Value odd_polynomial(Value x, const Table& coefficients) {
    const Value square = (x * x).named("square");
    return multiply_add(polynomial(square, coefficients) * square, x, x);
}

Whole nearest_integer(Value x, double factor) {
    // Adding this pushes the fraction out of the mantissa, whose low bits are then the integer.
    const double shifter = std::ldexp(1.5, fraction_bits(x));
    const Value shifted =
        opaque(factor == 1 ? x + shifter : multiply_add(x, factor, shifter)).named("shifted");
    const Value low_word = convert(bitcast(shifted, signed_type(x)), int32);
    return {opaque(shifted - shifter).named("k"),
            x.type() == float32 ? low_word - bits_in(x, shifter) : low_word};
}

Value subtract_multiple(Value x, Value k, const Table& parts) {
    for (const double part : parts(x)) x = opaque(multiply_add(k, -part, x)).named("r");
    return x;
}

Value power_of_two(Value model, Value n) { return from_exponent_field(model, n + exponent_bias(model)); }

Value scale(Value x, Value n) {
    const Value fields = (n + 2 * exponent_bias(x)).named("fields");
    const Value first = (fields >> 1).named("first_field");
    return opaque(x * from_exponent_field(x, first)) * from_exponent_field(x, fields - first);
}

Decomposed decompose_normal(Value x, double lowest) {
    const Value bits = bitcast(x, signed_type(x));
    const Value exponent = ((bits - bits_in(x, lowest)) >> fraction_bits(x)).named("exponent");
    const Value mantissa = bitcast(bits - (exponent << fraction_bits(x)), x.type()).named("mantissa");
    return {mantissa, convert(exponent, int32)};
}

Decomposed decompose(Value x, double lowest) {
    const int lift = width_of(x);
    const Value denormal = (x < smallest_normal(x)).named("denormal");
    const auto [mantissa, exponent] =
        decompose_normal(select(denormal, x * std::ldexp(1.0, lift), x), lowest);
    return {mantissa, select(denormal, exponent - lift, exponent)};
}

}  // namespace vgpu::codegen::math
