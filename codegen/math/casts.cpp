#include "codegen/math/casts.hpp"

#include <cmath>

#include "codegen/math/floats.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

constexpr int half_fraction_bits = 10;
constexpr int half_exponent_bias = 15;
constexpr int half_sign = 0x8000;
constexpr int half_infinity = 0x7c00;
constexpr int half_nan = 0x7e00;
constexpr double half_smallest_normal = 0x1p-14;
constexpr double half_smallest = 0x1p-24;

/// What tells the exponent field of `x` from that of a float16 of the same value.
std::uint64_t rebias(Expr x) {
    return static_cast<std::uint64_t>(exponent_bias(x) - half_exponent_bias) << fraction_bits(x);
}

Expr unpack_half(Expr bits) {
    const Expr magnitude = (bits.named("bits") & (half_sign - 1)).named("magnitude");
    const Expr denormal = (convert(bitcast(magnitude, int32), float32) * half_smallest).named("denormal");
    const Expr moved = (magnitude << (fraction_bits(denormal) - half_fraction_bits)).named("moved");
    const Expr normal =
        select(magnitude < half_infinity, moved + rebias(denormal), moved | bits_in(denormal, infinity))
            .named("normal");
    return flip_sign(select(magnitude < (1 << half_fraction_bits), denormal, bitcast(normal, float32)),
                     bits << 16);
}

Expr pack_half(Expr x) {
    const int dropped = fraction_bits(x) - half_fraction_bits;
    const Expr magnitude = magnitude_bits(x).named("magnitude");
    const Expr to_even =
        (((magnitude >> dropped) & 1) + ((std::uint64_t{1} << (dropped - 1)) - 1)).named("to_even");
    const Expr normal = min((magnitude - rebias(x) + to_even) >> dropped, half_infinity).named("normal");
    // Floats near this are as far apart as float16's denormals, so adding it does their rounding.
    const double shifter = std::ldexp(half_smallest, fraction_bits(x));
    const Expr denormal = (bits_of(abs(x) + shifter) - bits_in(x, shifter)).named("denormal");
    const Expr number =
        select(magnitude < bits_in(x, half_smallest_normal), denormal, normal).named("number");
    const Expr sign_bit = ((bits_of(x) >> (width_of(x) - 16)) & half_sign).named("sign_bit");
    return convert(select(isnan(x), half_nan, number) | sign_bit, uint32);
}

Expr wrap(Expr x, DType type) {
    const int bits = 8 * ir::bytes_of(type);
    if (bits >= width_of(x)) return x;
    return ir::is_signed(type) ? (x << (32 - bits)) >> (32 - bits) : x & ((1 << bits) - 1);
}

/// The integer part of a float below 2^64 in magnitude, modulo 2^64.
Expr words_from_float(Expr x) {
    const Expr upper = floor(abs(x) * 0x1p-32).named("upper");
    const Expr lower = multiply_add(upper, -0x1p32, abs(x)).named("lower");
    const auto word = [](Expr part) { return convert(convert(part, uint32), uint64); };
    const Expr magnitude = ((word(upper) << 32) | word(lower)).named("magnitude");
    return select(x < 0, -magnitude, magnitude);
}

Expr float64_from_words(Expr x) {
    const Expr upper = convert(x >> 32, ir::is_signed(x.type()) ? int32 : uint32).named("upper");
    return multiply_add(convert(upper, float64), 0x1p32, convert(convert(x, uint32), float64));
}

Expr float32_from_words(Expr x) {
    const Expr magnitude = bits_of(abs(x)).named("magnitude");
    const Expr upper = convert(convert(magnitude >> 32, uint32), float32).named("upper");
    const Expr excess = max(decompose_normal(upper, 0.5).exponent, 0).named("excess");
    // One word remains. Its last bit records whether any was lost, which is all that rounding needs to know.
    const Expr kept = (magnitude >> excess).named("kept");
    const Expr word = convert(kept, uint32).named("word");
    const Expr rounded =
        convert(select((kept << excess) == magnitude, word, word | 1), float32).named("rounded");
    const Expr result = rounded * power_of_two(rounded, excess);
    return ir::is_signed(x.type()) ? select(x < 0, -result, result) : result;
}

/// Out of range, x86 gives the most negative integer.
Expr signed_from_float(Expr x, DType to) {
    const int bits = 8 * ir::bytes_of(to);
    const Expr fits = magnitude_bits(x) < bits_in(x, std::ldexp(1.0, bits - 1));
    return select(fits, convert_number(x, to), std::uint64_t{1} << (bits - 1));
}

Expr uint64_from_float(Expr x) {
    const Expr beyond_int64 = select(x < 0x1p64, convert_number(x, uint64), 0).named("beyond_int64");
    return select((x >= 0x1p63) & ~isnan(x), beyond_int64, bits_of(signed_from_float(x, int64)));
}

Expr integer_from_float(Expr x, DType to) {
    if (to == uint64) return call({"uint64_from", uint64_from_float}, {x});
    const DType via = to == int64 || to == uint32 ? int64 : int32;
    return call({to_string(via) + "_from", [via](Expr y) { return signed_from_float(y, via); }}, {x});
}

/// Whether every value of one bool or integer type is also a value of another.
bool holds_all(DType to, DType from) {
    return ir::bytes_of(to) > ir::bytes_of(from) && (ir::is_signed(to) || !ir::is_signed(from));
}

}  // namespace

Expr widen(Expr x, DType type) { return type == float16 ? call({"unpack_half", unpack_half}, {x}) : x; }

Expr narrow(Expr x, DType type) {
    if (type == float16) return call({"pack_half", pack_half}, {x});
    return ir::is_integer(type) ? wrap(x, type) : x;
}

Expr astype(Expr x, DType from, DType to) {
    if (from == to) return x;
    if (from == bool_)
        return select(x, x.builder().typed(to == float16 ? 0x3c00 : 1, x.target().register_type(to)), 0);
    x = widen(x, from);
    // By the bits, or a driver would turn a - b != 0 into a != b, which differs for infinities.
    if (to == bool_) return (ir::is_float(from) ? magnitude_bits(x) : x) != 0;
    // An integer that float32 would round is far beyond float16, so nothing is rounded twice.
    if (to == float16) return narrow(ir::is_float(from) ? x : convert_number(x, float32), to);
    if (ir::is_float(to)) return convert_number(x, to);
    if (ir::is_float(from)) return wrap(convert(integer_from_float(x, to), transfer_type(to)), to);
    x = convert(x, x.target().register_type(to));
    return holds_all(to, from) ? x : wrap(x, to);
}

Expr reinterpret(Expr x, DType to) { return wrap(bitcast(x, transfer_type(to)), to); }

Expr convert_number(Expr x, DType to) {
    const auto is_pair = [&](DType type) {
        return !x.target().native_int64 && (type == int64 || type == uint64);
    };
    if (is_pair(to) && ir::is_float(x.type()))
        return bitcast(call({"words_from", words_from_float}, {x}), to);
    if (is_pair(x.type()) && to == float32) return call({"float32_from", float32_from_words}, {x});
    if (is_pair(x.type()) && to == float64) return call({"float64_from", float64_from_words}, {x});
    return convert(x, to);
}

}  // namespace vgpu::codegen::math
