#include "frontend/array/elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace vgpu::frontend {
namespace {

static_assert(std::endian::native == std::endian::little, "an element lies in the low bytes of its bits");

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr ir::Bits half_sign = 0x8000;
constexpr ir::Bits half_infinity = 0x7c00;
constexpr ir::Bits half_nan = 0x7e00;

ir::Bits half_from(double value) {
    const ir::Bits sign = std::signbit(value) ? half_sign : 0;
    const double magnitude = std::abs(value);
    if (!std::isfinite(value)) return sign | (std::isnan(value) ? half_nan : half_infinity);
    const int exponent =
        magnitude == 0 ? half_least_exponent : std::max(std::ilogb(value), half_least_exponent);
    // The leading 1 of the significand, and any carry from rounding, add to the exponent's field.
    const auto significand =
        static_cast<ir::Bits>(std::nearbyint(std::ldexp(magnitude, half_fraction_bits - exponent)));
    const auto field = static_cast<ir::Bits>(exponent - half_least_exponent) << half_fraction_bits;
    return sign | std::min(field + significand, half_infinity);
}

double half_value(ir::Bits bits) {
    const auto magnitude = static_cast<int>(bits & (half_sign - 1));
    const int scale = std::max(magnitude >> half_fraction_bits, 1) - 1;
    double value = std::ldexp(magnitude - (scale << half_fraction_bits),
                              scale + half_least_exponent - half_fraction_bits);
    if (magnitude >= int{half_infinity}) value = magnitude == int{half_infinity} ? HUGE_VAL : std::nan("");
    return (bits & half_sign) != 0 ? -value : value;
}

ir::Bits all_ones(DType type) { return ~ir::Bits{0} >> (64 - 8 * ir::bytes_of(type)); }
std::uint64_t greatest_integer(DType type) { return all_ones(type) >> (ir::is_signed(type) ? 1 : 0); }
std::int64_t least_integer(DType type) {
    return ir::is_signed(type) ? static_cast<std::int64_t>(~greatest_integer(type)) : 0;
}

ir::Bits integer_from(const Scalar& number, DType type) {
    if (number.kind != Scalar::Kind::real) return number.integer;
    if (std::isnan(number.real)) return 0;
    if (!fits(number, type)) return number.real < 0 ? least_integer(type) : greatest_integer(type);
    return number.real < 0 ? static_cast<std::int64_t>(number.real) : static_cast<std::uint64_t>(number.real);
}

/// Rounds once, even from a 64-bit integer.
float float_from(const Scalar& number) {
    if (number.kind >= Scalar::Kind::real) return static_cast<float>(number.real);
    return number.real < 0 ? static_cast<float>(static_cast<std::int64_t>(number.integer))
                           : static_cast<float>(number.integer);
}

}  // namespace

bool fits(const Scalar& number, DType type) {
    if (number.kind == Scalar::Kind::complex) return ir::is_complex(type) || type == bool_;
    if (!ir::is_integer(type)) return true;
    if (number.kind == Scalar::Kind::real) {
        const double whole = std::trunc(number.real);
        return whole >= static_cast<double>(least_integer(type)) &&
               whole < static_cast<double>(greatest_integer(type)) + 1;
    }
    return number.real < 0 ? static_cast<std::int64_t>(number.integer) >= least_integer(type)
                           : number.integer <= greatest_integer(type);
}

ir::Bits to_bits(const Scalar& number, DType type) {
    switch (type) {
        case bool_: return number.real != 0 || number.imag != 0 ? 1 : 0;
        case float16: return half_from(number.real);
        case float32: return std::bit_cast<std::uint32_t>(float_from(number));
        case float64: return std::bit_cast<ir::Bits>(number.real);
        default: return integer_from(number, type) & all_ones(type);
    }
}

Scalar from_bits(ir::Bits bits, DType type) {
    if (type == bool_) return bits != 0;
    if (type == float16) return half_value(bits);
    if (type == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == float64) return std::bit_cast<double>(bits);
    if (bits > greatest_integer(type)) return static_cast<std::int64_t>(bits | ~all_ones(type));
    return bits;
}

Scalar element_at(const void* data, std::size_t position, DType type) {
    if (const DType part = ir::part_type(type); part != type)
        return {element_at(data, 2 * position, part).real, element_at(data, 2 * position + 1, part).real};
    const std::size_t bytes = ir::bytes_of(type);
    ir::Bits bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(data) + position * bytes, bytes);
    return from_bits(bits, type);
}

void convert(std::span<const std::byte> data, DType from, void* result, DType to) {
    const DType part = ir::part_type(to);
    auto* next = static_cast<std::byte*>(result);
    const auto append = [&](const Scalar& number) {
        const ir::Bits bits = to_bits(number, part);
        std::memcpy(next, &bits, ir::bytes_of(part));
        next += ir::bytes_of(part);
    };
    for (std::size_t k = 0, count = data.size() / ir::bytes_of(from); k < count; ++k) {
        const Scalar element = element_at(data.data(), k, from);
        append(element);
        if (part != to) append(element.imag);
    }
}

double greatest_float(DType type) {
    if (type == float16) return half_value(half_infinity - 1);
    return type == float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

std::string describe(const Scalar& number) {
    if (number.kind == Scalar::Kind::complex) return fmt::format("({}{:+}j)", number.real, number.imag);
    if (number.kind == Scalar::Kind::real) return fmt::format("{}", number.real);
    return number.real < 0 ? std::to_string(static_cast<std::int64_t>(number.integer))
                           : std::to_string(number.integer);
}

}  // namespace vgpu::frontend
