#include <algorithm>
#include <cmath>
#include <functional>

#include "eager.hpp"

namespace eager {
namespace {

using enum DType;

/// The values that a type is trusted to hold: multiples of 1 / `parts`, up to `limit`. For floats, a sum of
/// such values is exact in any order if the sum of their magnitudes is within the limit.
struct Grid {
    double parts;
    double limit;
};

Grid grid_of(DType type) {
    if (type == float16) return {.parts = 4, .limit = 0x1p9};
    if (is_float(type)) return {.parts = 16, .limit = 0x1p20};
    return {.parts = 1, .limit = 0x1p52};
}

double wrapped(std::int64_t value, DType type) {
    switch (type) {
        case bool_: return value != 0 ? 1 : 0;
        case int8: return static_cast<std::int8_t>(value);
        case uint8: return static_cast<std::uint8_t>(value);
        case int16: return static_cast<std::int16_t>(value);
        case uint16: return static_cast<std::uint16_t>(value);
        case int32: return static_cast<std::int32_t>(value);
        case uint32: return static_cast<std::uint32_t>(value);
        case uint64: return static_cast<double>(static_cast<std::uint64_t>(value));
        default: return static_cast<double>(value);
    }
}

/// Values that are too large have already cost their tensor its exactness.
std::int64_t whole(double value) { return std::abs(value) < 0x1p62 ? static_cast<std::int64_t>(value) : 0; }

template <class Function>
Tensor map(Tensor a, Function function) {
    for (double& value : a.values) value = function(value);
    return settled(std::move(a));
}

template <class Function>
Tensor zip(const Tensor& a, const Tensor& b, DType type, Function function) {
    Tensor result = broadcast_to(a, broadcast_shape(a.shape, b.shape));
    if (b.size() == 1) {
        for (double& value : result.values) value = function(value, b.values[0]);
    } else {
        std::ranges::transform(result.values, broadcast_to(b, result.shape).values, result.values.begin(),
                               function);
    }
    result.type = type;
    result.exact = a.exact && b.exact;
    return settled(std::move(result));
}

template <class Function>
Tensor zip_bits(const Tensor& a, const Tensor& b, Function function) {
    return zip(a, b, a.type, [&](double x, double y) {
        const auto bits =
            function(static_cast<std::uint64_t>(whole(x)), static_cast<std::uint64_t>(whole(y)));
        return wrapped(static_cast<std::int64_t>(bits), a.type);
    });
}

/// Takes the sign of the divisor. An integer modulo zero is zero.
double modulo(double x, double y) {
    if (y == 0) return 0;
    const double rest = std::fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

Tensor rounded(Tensor a) {
    a.exact = false;
    return a;
}

}  // namespace

bool is_float(DType type) { return type == float16 || type == float32 || type == float64; }
bool is_unsigned(DType type) { return type == uint8 || type == uint16 || type == uint32 || type == uint64; }

Tensor settled(Tensor a) {
    const Grid grid = grid_of(a.type);
    const bool integral = !is_float(a.type);
    for (double& value : a.values) {
        const double count = value * grid.parts;
        a.exact = a.exact && std::abs(value) <= grid.limit && count == static_cast<double>(whole(count));
        if (integral) value = wrapped(whole(value), a.type);
        a.exact = a.exact && value <= grid.limit;
    }
    return a;
}

Tensor Tensor::astype(DType target) const {
    Tensor result = *this;
    result.type = target;
    if (target == bool_) return map(result, [](double x) { return x != 0 ? 1 : 0; });
    if (!is_float(type) || is_float(target)) return settled(result);
    for (double& value : result.values) value = std::trunc(value);
    // A float that does not fit an integer type has no defined value there.
    const Tensor fitted = settled(result);
    return fitted.values == result.values ? fitted : rounded(fitted);
}

Tensor scalar_like(const Tensor& a, double value) { return settled({.type = a.type, .values = {value}}); }

Tensor operator+(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::plus()); }
Tensor operator-(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::minus()); }
Tensor operator*(const Tensor& a, const Tensor& b) {
    return is_float(a.type) ? zip(a, b, a.type, std::multiplies()) : zip_bits(a, b, std::multiplies());
}
Tensor operator%(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, modulo); }
Tensor operator&(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_and()); }
Tensor operator|(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_or()); }
Tensor operator^(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_xor()); }
Tensor operator<(const Tensor& a, const Tensor& b) { return zip(a, b, bool_, std::less()); }
Tensor operator>=(const Tensor& a, const Tensor& b) { return zip(a, b, bool_, std::greater_equal()); }
Tensor operator==(const Tensor& a, const Tensor& b) { return zip(a, b, bool_, std::equal_to()); }

Tensor floor_divide(const Tensor& a, const Tensor& b) {
    return zip(a, b, a.type, [](double x, double y) { return y == 0 ? 0 : (x - modulo(x, y)) / y; });
}
Tensor maximum(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::ranges::max); }
Tensor minimum(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::ranges::min); }

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b) {
    const auto if_set = [](double chosen, double x) { return chosen != 0 ? x : 0; };
    const auto if_clear = [](double chosen, double x) { return chosen != 0 ? 0 : x; };
    return zip(condition, a, a.type, if_set) + zip(condition, b, b.type, if_clear);
}

Tensor operator-(const Tensor& a) { return map(a, std::negate()); }
Tensor abs(const Tensor& a) {
    return map(a, [](double x) { return std::abs(x); });
}
Tensor floor(const Tensor& a) {
    return map(a, [](double x) { return std::floor(x); });
}
Tensor sin(const Tensor& a) {
    return map(rounded(a), [](double x) { return std::sin(x); });
}
Tensor tanh(const Tensor& a) {
    return map(rounded(a), [](double x) { return std::tanh(x); });
}

}  // namespace eager
