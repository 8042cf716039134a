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
    if (is_float(type)) return {.parts = 64, .limit = type == float32 ? 0x1p18 : 0x1p46};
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

int digits_of(DType type) { return type == float16 ? 11 : type == float32 ? 24 : 53; }

/// Twice the worst rounding error of a value, since the reference rounds too. Denormals may be flushed.
double rounding(DType type, double value) {
    return std::ldexp(value, 1 - digits_of(type)) + (type == float16   ? 0x1p-14
                                                     : type == float32 ? 0x1p-126
                                                                       : 0);
}

bool is_on_grid(const Tensor& a) {
    const Grid grid = grid_of(a.type);
    return std::ranges::all_of(a.values, [&](double value) {
        const double count = value * grid.parts;
        return std::abs(value) <= grid.limit && count == static_cast<double>(whole(count));
    });
}

Tensor with_error(Tensor a, double error) {
    const double limit = a.type == float16 ? 3e4 : 1e30;
    const auto is_tame = [&](double value) { return std::abs(value) + error < limit; };
    a.error = std::isfinite(error) && std::ranges::all_of(a.values, is_tame) ? error : HUGE_VAL;
    return a;
}

template <class Function>
Tensor map(Tensor a, Function function) {
    for (double& value : a.values) value = function(value);
    return a;
}

/// The error of the result is the greater of the operands'.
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
    result.error = std::max(a.error, b.error);
    return result;
}

/// How far a function moves when its arguments move by their errors.
template <class Function>
double sensitivity(const Tensor& a, const Tensor& b, Function function) {
    if (a.error == 0 && b.error == 0) return 0;
    if (std::isinf(a.error + b.error)) return HUGE_VAL;
    return magnitude(zip(a, b, float64, [&](double x, double y) {
        double farthest = 0;
        for (const double dx : {-a.error, a.error}) {
            for (const double dy : {-b.error, b.error}) {
                const double change = std::abs(function(x + dx, y + dy) - function(x, y));
                farthest = std::isnan(change) ? HUGE_VAL : std::max(farthest, change);
            }
        }
        return farthest;
    }));
}

/// A function with jumps, whose values are exact unless an operand is too near to one.
template <class Function>
Tensor stepwise(const Tensor& a, const Tensor& b, DType type, Function function) {
    return with_error(zip(a, b, type, function), sensitivity(a, b, function) == 0 ? 0 : HUGE_VAL);
}

template <class Function>
Tensor stepwise(const Tensor& a, DType type, Function function) {
    return stepwise(a, Tensor{.values = {0}}, type, [&](double x, double /*unused*/) { return function(x); });
}

/// A function of the math library, which is within a few roundings. Some are that near to 1, not to their
/// value.
template <class Function>
Tensor smooth(const Tensor& a, const Tensor& b, Function function) {
    const Tensor result = zip(a, b, a.type, function);
    return with_error(result,
                      sensitivity(a, b, function) + 4 * rounding(a.type, std::max(magnitude(result), 1.0)));
}

template <class Function>
Tensor smooth(const Tensor& a, Function function) {
    return smooth(a, Tensor{.values = {0}}, [&](double x, double /*unused*/) { return function(x); });
}

template <class Function>
Tensor sum_of(const Tensor& a, const Tensor& b, Function function) {
    return settled(with_error(zip(a, b, a.type, function), a.error + b.error));
}

template <class Function>
Tensor zip_bits(const Tensor& a, const Tensor& b, Function function) {
    return settled(zip(a, b, a.type, [&](double x, double y) {
        const auto bits =
            function(static_cast<std::uint64_t>(whole(x)), static_cast<std::uint64_t>(whole(y)));
        return wrapped(static_cast<std::int64_t>(bits), a.type);
    }));
}

/// Takes the sign of the divisor. An integer modulo zero is zero.
double modulo(double x, double y) {
    if (y == 0) return 0;
    const double rest = std::fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

double quotient(double x, double y) { return y == 0 ? 0 : std::round((x - modulo(x, y)) / y); }

}  // namespace

bool is_float(DType type) { return type == float16 || type == float32 || type == float64; }
bool is_unsigned(DType type) { return type == uint8 || type == uint16 || type == uint32 || type == uint64; }

double nearest(double value, DType type) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, digits_of(type))), exponent - digits_of(type));
}

double magnitude(const Tensor& a) {
    double greatest = 0;
    for (const double value : a.values) greatest = std::max(greatest, std::abs(value));
    return greatest;
}

Tensor settled(Tensor a) {
    if (is_float(a.type)) {
        if (a.error == 0 && is_on_grid(a)) return a;
        const double error = a.error + rounding(a.type, magnitude(a) + a.error);
        return with_error(std::move(a), error);
    }
    const bool was_exact = a.error == 0 && is_on_grid(a);
    for (double& value : a.values) value = wrapped(whole(value), a.type);
    a.error = was_exact && is_on_grid(a) ? 0 : HUGE_VAL;
    return a;
}

Tensor settled(Tensor a, const Tensor& magnitudes, std::int64_t terms) {
    if (a.error == 0 && is_on_grid(magnitudes) && is_on_grid(a)) return settled(std::move(a));
    if (!is_float(a.type)) return with_error(std::move(a), HUGE_VAL);
    // Only float64 is ever summed in sequence. float16 is summed in float32.
    const std::int64_t depth = a.type == float64 ? terms : std::min<std::int64_t>(terms, 50);
    a.error +=
        static_cast<double>(depth) * rounding(a.type == float64 ? float64 : float32, magnitude(magnitudes));
    return settled(std::move(a));
}

double decided_by(const Tensor& choices, double error) { return choices.error == 0 ? error : HUGE_VAL; }

Tensor Tensor::astype(DType target) const {
    if (target == type) return *this;
    if (target == bool_) return !(*this == scalar_like(*this, 0));
    Tensor result = *this;
    result.type = target;
    if (!is_float(type) || is_float(target)) return settled(result);
    result = stepwise(result, target, [](double x) { return std::trunc(x); });
    // A float that does not fit an integer type has no defined value there.
    const Tensor fitted = settled(result);
    return fitted.values == result.values ? fitted : with_error(fitted, HUGE_VAL);
}

Tensor scalar_like(const Tensor& a, double value) {
    if (is_float(a.type)) return {.type = a.type, .values = {nearest(value, a.type)}};
    return settled({.type = a.type, .values = {value}});
}

Tensor operator+(const Tensor& a, const Tensor& b) { return sum_of(a, b, std::plus()); }
Tensor operator-(const Tensor& a, const Tensor& b) { return sum_of(a, b, std::minus()); }

Tensor operator*(const Tensor& a, const Tensor& b) {
    if (!is_float(a.type)) return zip_bits(a, b, std::multiplies());
    const double error = a.error * (magnitude(b) + b.error) + b.error * magnitude(a);
    return settled(with_error(zip(a, b, a.type, std::multiplies()), error));
}

Tensor floor_divide(const Tensor& a, const Tensor& b) { return settled(stepwise(a, b, a.type, quotient)); }

Tensor operator%(const Tensor& a, const Tensor& b) {
    const double error = decided_by(b, decided_by(stepwise(a, b, a.type, quotient), a.error));
    return settled(with_error(zip(a, b, a.type, modulo), error));
}

Tensor operator&(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_and()); }
Tensor operator|(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_or()); }
Tensor operator^(const Tensor& a, const Tensor& b) { return zip_bits(a, b, std::bit_xor()); }
Tensor operator<(const Tensor& a, const Tensor& b) { return stepwise(a, b, bool_, std::less()); }
Tensor operator>=(const Tensor& a, const Tensor& b) { return !(a < b); }
Tensor operator==(const Tensor& a, const Tensor& b) { return (a >= b) & (b >= a); }
Tensor operator!(const Tensor& a) { return map(a, std::logical_not()); }

Tensor maximum(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::ranges::max); }
Tensor minimum(const Tensor& a, const Tensor& b) { return zip(a, b, a.type, std::ranges::min); }

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b) {
    const auto if_set = [](double chosen, double x) { return chosen != 0 ? x : 0; };
    return zip(zip(condition, a, a.type, if_set), zip(!condition, b, b.type, if_set), a.type, std::plus());
}

Tensor operator-(const Tensor& a) {
    return is_float(a.type) ? map(a, std::negate()) : settled(map(a, std::negate()));
}
Tensor abs(const Tensor& a) { return is_unsigned(a.type) || a.type == bool_ ? a : maximum(a, -a); }
Tensor floor(const Tensor& a) {
    return stepwise(a, a.type, [](double x) { return std::floor(x); });
}

Tensor sin(const Tensor& a) {
    // The ends of a wide interval say nothing of a wave between them.
    const Tensor result = smooth(with_error(a, 0), [](double x) { return std::sin(x); });
    return with_error(result, result.error + a.error);
}
Tensor tanh(const Tensor& a) {
    return smooth(a, [](double x) { return std::tanh(x); });
}
Tensor exp(const Tensor& a) {
    return smooth(a, [](double x) { return std::exp(x); });
}
Tensor log(const Tensor& a) {
    return smooth(a, [](double x) { return std::log(x); });
}
Tensor sigmoid(const Tensor& a) {
    return smooth(a, [](double x) { return 1 / (1 + std::exp(-x)); });
}
Tensor operator/(const Tensor& a, const Tensor& b) { return smooth(a, b, std::divides()); }
Tensor pow(const Tensor& a, const Tensor& b) {
    return smooth(a, b, [](double x, double y) { return std::pow(x, y); });
}
Tensor hypot(const Tensor& a, const Tensor& b) {
    return smooth(a, b, [](double x, double y) { return std::hypot(x, y); });
}
Tensor atan2(const Tensor& a, const Tensor& b) {
    return smooth(a, b, [](double x, double y) { return std::atan2(x, y); });
}
Tensor logaddexp(const Tensor& a, const Tensor& b) {
    return smooth(a, b,
                  [](double x, double y) { return std::max(x, y) + std::log1p(std::exp(-std::abs(x - y))); });
}

}  // namespace eager
