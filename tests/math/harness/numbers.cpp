#include "numbers.hpp"

#include <algorithm>
#include <cmath>

namespace vgpu::test {

FloatFormat::FloatFormat(DType type)
    : digits(type == float16 ? 11 : (type == float32 ? 24 : 53)),
      max_exponent(type == float16 ? 15 : (type == float32 ? 127 : 1023)),
      smallest_normal(std::ldexp(1.0L, 1 - max_exponent)),
      overflow(std::ldexp(1.0L, 1 + max_exponent)) {}

Real FloatFormat::ulp(Real x) const {
    return std::ldexp(1.0L, std::clamp(std::ilogb(x), 1 - max_exponent, max_exponent) - (digits - 1));
}

Real FloatFormat::round(Real x) const {
    if (!std::isfinite(x)) return x;
    const Real step = ulp(x);
    const Real nearest = std::rint(x / step) * step;
    return std::abs(nearest) >= overflow ? std::copysign(infinity, x) : nearest;
}

bool FloatFormat::is_denormal(Real x) const { return x != 0 && std::abs(x) < smallest_normal; }

std::uint64_t to_bits(Real integer) {
    return integer < 0 ? -static_cast<std::uint64_t>(-integer) : static_cast<std::uint64_t>(integer);
}

Real from_bits(std::uint64_t bits, DType type) {
    if (type == bool_) return bits & 1;
    const int spare = 64 - 8 * ir::bytes_of(type);
    if (ir::is_signed(type)) return static_cast<std::int64_t>(bits << spare) >> spare;
    return (bits << spare) >> spare;
}

}  // namespace vgpu::test
