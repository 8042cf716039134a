#include "codegen/math/angles.hpp"

#include <cmath>
#include <numbers>

#include "codegen/math/coefficients.hpp"
#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {
namespace {

/// A long integer as uint32 values, the most significant first.
using Words = Values;

/// `count` words of 2/pi, from bit `start` of its table. There is no indexing, so each of the `start_bits`
/// bits of `start` chooses whether the words move up.
Words window_of_two_over_pi(Expr start, int start_bits, int count) {
    Words words;
    for (const std::uint32_t word : two_over_pi_words) words.push_back(start.like(word));
    for (int bit = start_bits - 1; bit >= 5; --bit) {
        const int distance = 1 << (bit - 5);
        const Expr moves = ((start & (1 << bit)) != 0).named("skip");
        for (int i = 0; i < count + distance; ++i) words[i] = select(moves, words[i + distance], words[i]);
    }
    const Expr offset = (start & 31).named("offset");
    Words window;
    for (int i = 0; i < count; ++i) {
        window.push_back(((words[i] << offset) | ((words[i + 1] >> 1) >> (31 - offset))).named("window"));
    }
    return window;
}

Words multiply_words(const Words& a, const Words& b) {
    const auto carry_of = [](Expr sum, Expr term) { return select(sum < term, term.like(1), 0); };
    Words product(a.size() + b.size(), 0);
    for (std::size_t j = b.size(); j-- > 0;) {
        Expr carry = 0;
        for (std::size_t i = a.size(); i-- > 0;) {
            Expr word = a[i] * b[j];
            Expr upper = multiply_high(a[i], b[j]);
            for (const Expr term : {carry, product[i + j + 1]}) {
                if (term.is_number()) continue;
                word = word + term;
                upper = upper + carry_of(word, term);
            }
            product[i + j + 1] = word.named("product");
            carry = upper.named("carry");
        }
        product[j] = carry;
    }
    return product;
}

Words mantissa_words(Expr x) {
    const std::uint64_t leading_one = std::uint64_t{1} << fraction_bits(x);
    const Expr mantissa = ((bits_of(x) & (leading_one - 1)) | leading_one).named("mantissa");
    if (x.type() == float32) return {mantissa};
    return {convert(mantissa >> 32, uint32), convert(mantissa, uint32)};
}

/// A number of quarter turns, with two whole bits, in radians. Multiplying as integers rounds least.
Expr radians_of(const Words& quarters, DType type) {
    const Words quarter_pi = type == float32 ? Words{0xc90fdaa2} : Words{0xc90fdaa2, 0x2168c235};
    const Words product = multiply_words(quarters, quarter_pi);
    Expr sum = convert(product[quarters.size() - 1], type);
    for (std::size_t i = quarters.size() - 1; i-- > 0;) {
        sum = multiply_add(sum, 0x1p-32, convert(product[i], type));
    }
    return sum.named("units") * 0x1p-29;
}

}  // namespace

Expr is_large_angle(Expr x) { return abs(x) > by_type(x, 0x1p13, 0x1p20); }

Angle reduce_small_angle(Expr x, const Table& half_pi) {
    const Whole k = nearest_integer(x, 2 / std::numbers::pi);
    return {k.as_int, subtract_multiple(x, k.as_float, half_pi)};
}

Angle reduce_large_angle(Expr x) {
    // Earlier bits of 2/pi would only add whole turns. The table starts with 64 zeros.
    const Expr exponent = convert(magnitude_bits(x) >> fraction_bits(x), uint32);
    const Expr start = (exponent - (exponent_bias(x) + fraction_bits(x) + 2 - 64)).named("start");
    const Words window = window_of_two_over_pi(start, by_type(x, 8, 11), by_type(x, 3, 6));
    const Words mantissa = mantissa_words(x);
    // The product's first words are whole turns, and its last ones serve only for their carries.
    const Words product = multiply_words(window, mantissa);
    Words turns(product.begin() + std::ssize(mantissa), product.end() - std::ssize(mantissa));

    // Past half a quarter, the rest is measured back from the next quarter.
    const Expr quarters = bitcast((turns[0] + (1 << 29)) >> 30, int32).named("nearest");
    const Expr backward = bits_of(bitcast(turns[0] << 2, int32) >> 31).named("backward");
    for (Expr& word : turns) word = word ^ backward;
    turns[0] = turns[0] & ((1 << 30) - 1);
    const Expr distance = radians_of(turns, x.type()).named("radians_off");
    const Expr rest = select((backward != 0) ^ signbit(x), -distance, distance);
    return {select(signbit(x), -quarters, quarters).named("quarters"),
            select(isfinite(x), rest, not_a_number).named("r")};
}

}  // namespace vgpu::codegen::math
