#include "codegen/gpu/parts/library.hpp"

#include <algorithm>
#include <array>

#include "ir/base/errors.hpp"

namespace vgpu::codegen::gpu {
namespace {

struct FixedFunction {
    std::string_view name;
    std::string_view code;
};

// None has a loop, since some drivers limit the iterations of a whole invocation.
constexpr std::array helpers{
    FixedFunction{"upper_product", R"(uint upper_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return a == 1u || b == 1u ? 0u : high;  // Mesa 22 miscompiles a constant factor of 1.
})"},
    FixedFunction{"wide_from_int", R"(uvec2 wide_from_int(int a) {
    return uvec2(a, a >> 31);
})"},
    FixedFunction{"wide_position", R"(int wide_position(uvec2 a) {
    return int(a.y) < 0 ? -1 : int(a.y == 0u ? min(a.x, 0x7fffffffu) : 0x7fffffffu);
})"},
    FixedFunction{"wide_add", R"(uvec2 wide_add(uvec2 a, uvec2 b) {
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
})"},
    FixedFunction{"wide_subtract", R"(uvec2 wide_subtract(uvec2 a, uvec2 b) {
    return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x));
})"},
    FixedFunction{"wide_multiply", R"(uvec2 wide_multiply(uvec2 a, uvec2 b) {
    return uvec2(a.x * b.x, upper_product(a.x, b.x) + a.x * b.y + a.y * b.x);
})"},
    FixedFunction{"wide_below", R"(bool wide_below(uvec2 a, uvec2 b) {
    return a.y == b.y ? a.x < b.x : a.y < b.y;
})"},
    FixedFunction{"wide_less", R"(bool wide_less(uvec2 a, uvec2 b) {
    return a.y == b.y ? a.x < b.x : int(a.y) < int(b.y);
})"},
    FixedFunction{"wide_shift_left", R"(uvec2 wide_shift_left(uvec2 a, uint count) {
    uint n = count & 31u;
    return count < 32u ? uvec2(a.x << n, a.y << n | a.x >> 1 >> (31u - n)) : uvec2(0u, a.x << n);
})"},
    FixedFunction{"wide_shift_right", R"(uvec2 wide_shift_right(uvec2 a, uint count) {
    uint n = count & 31u;
    return count < 32u ? uvec2(a.x >> n | a.y << 1 << (31u - n), a.y >> n) : uvec2(a.y >> n, 0u);
})"},
    FixedFunction{"wide_shift_signed", R"(uvec2 wide_shift_signed(uvec2 a, uint count) {
    uvec2 fill = uvec2(int(a.y) >> 31);
    return wide_shift_right(a ^ fill, count) ^ fill;
})"},
    FixedFunction{
        "quotient_digit",
        R"(// 16 bits of a long division. The divisor's top bit is set, so the guess is at most 2 too large.
uint quotient_digit(uint top, uint next, uint divisor) {
    uint high = divisor >> 16, low = divisor & 0xffffu;
    uint digit = top / high;
    uint rest = top - digit * high;
    if (digit <= 0xffffu && digit * low <= (rest << 16 | next)) return digit;
    digit -= 1u;
    rest += high;
    return digit - uint(rest <= 0xffffu && (digit > 0xffffu || digit * low > (rest << 16 | next)));
})"},
    FixedFunction{"quotient_word", R"(// a / b, for a.y < b.
uint quotient_word(uvec2 a, uint b) {
    uint shift = uint(31 - findMSB(b));
    a = wide_shift_left(a, shift);
    b <<= shift;
    uint high = quotient_digit(a.y, a.x >> 16, b);
    return high << 16 | quotient_digit((a.y << 16 | a.x >> 16) - high * b, a.x & 0xffffu, b);
})"},
    FixedFunction{"wide_divide", R"(uvec2 wide_divide(uvec2 a, uvec2 b) {
    if (b.y == 0u) return uvec2(quotient_word(uvec2(a.x, a.y % b.x), b.x), a.y / b.x);
    uint shift = uint(31 - findMSB(b.y));
    uint guess = quotient_word(wide_shift_right(a, 1u), wide_shift_left(b, shift).y) >> (31u - shift);
    guess -= uint(guess != 0u);
    return uvec2(guess + uint(!wide_below(wide_subtract(a, wide_multiply(uvec2(guess, 0u), b)), b)), 0u);
})"},
    FixedFunction{"rank_of_int32", R"(uint rank_of_int32(int x) {
    return uint(x) ^ 0x80000000u;
})"},
    FixedFunction{"rank_of_int64", R"(uvec2 rank_of_int64(uvec2 x) {
    return x ^ uvec2(0u, 0x80000000u);
})"},
    FixedFunction{"rank_of_float32", R"(// NaN is the greatest, and the two zeros are equal.
uint rank_of_float32(float x) {
    int magnitude = floatBitsToInt(x) & 0x7fffffff;
    int negative = floatBitsToInt(x) >> 31;
    return uint((magnitude ^ negative) - negative) ^ 0x80000000u | uint((0x7f800000 - magnitude) >> 31);
})"},
    FixedFunction{"rank_of_float64", R"(uvec2 rank_of_float64(double x) {
    uvec2 bits = unpackDouble2x32(x);
    if (wide_below(uvec2(0u, 0x7ff00000u), uvec2(bits.x, bits.y & 0x7fffffffu))) return uvec2(~0u);
    return int(bits.y) >= 0 ? bits | uvec2(0u, 0x80000000u) : wide_subtract(uvec2(0u), bits);
})"},
    FixedFunction{"wrapped", R"(int wrapped(int i, int extent) {
    if (i >= 0 && i < extent) return i;
    return i < 0 ? extent - 1 - (-1 - i) % extent : i % extent;
})"},
};

const Function& define(Writer& w, const std::string& name) {
    const auto* const helper = std::ranges::find(helpers, name, &FixedFunction::name);
    ensure(helper != helpers.end(), "a shader needs a helper that does not exist");
    return w.function(name, [&](Function& made) {
        made = {.name = name, .text = helper->code};
        for (const auto* earlier = helpers.begin(); earlier != helper; ++earlier) {
            if (made.text.find(earlier->name) != std::string_view::npos)
                made.calls.push_back(&define(w, std::string(earlier->name)));
        }
    });
}

}  // namespace

Expr library(Writer& w, const std::string& name, DType type, Exprs arguments) {
    return Expr(
        {.form = Form::call, .type = type, .operands = std::move(arguments), .function = &define(w, name)});
}

Expr sort_rank(Writer& w, DType type, const Expr& key) {
    if (ir::is_unsigned(type)) return key;
    return library(w, "rank_of_" + to_string(type), ir::bytes_of(type) == 4 ? uint32 : uint64, {key});
}

}  // namespace vgpu::codegen::gpu
