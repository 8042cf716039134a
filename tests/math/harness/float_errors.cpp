#include "float_errors.hpp"

#include <algorithm>
#include <cmath>

namespace vgpu::test {
namespace {

Real floored_remainder(Real x, Real y) {
    const Real rest = std::fmod(x, y);
    if (rest == 0) return std::copysign(0.0L, y);
    return (rest < 0) == (y < 0) ? rest : rest + y;
}

/// NumPy's steps, each rounded to the type that it computes in.
Real floored_quotient(Real x, Real y, const FloatFormat& format) {
    if (y == 0) return x / y;
    const FloatFormat working(format.digits > 24 ? float64 : float32);
    const Real rest = std::fmod(x, y);
    Real quotient = working.round(working.round(x - rest) / y);
    if (rest != 0 && (rest < 0) != (y < 0)) quotient = working.round(quotient - 1);
    if (quotient == 0) return std::copysign(0.0L, x / y);
    return std::floor(quotient) + (quotient - std::floor(quotient) > 0.5L ? 1 : 0);
}

/// NumPy leaves the sign of a zero from these to the hardware.
bool has_signed_zero(Op op) { return op != Op::maximum && op != Op::minimum; }

/// The C library's long double pow is wrong for an infinite base and an exponent of -2^63.
Real power(Real x, Real y) {
    return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
}

class Judge {
public:
    Judge(const FloatFunction& function, DType type)
        : function_(function),
          type_(type),
          format_(type),
          flushes_(machine().flushes_denormals && type != float16) {}

    WorstError operator()(Real x, Real y, Real result) const {
        const Real expected = function_.reference(x, y, format_);
        WorstError error{distance(x, result, expected), x, y, result, expected};
        if (flushes_ && error.ulps > 0.5)
            error.ulps = std::min(error.ulps, distance_if_flushed(x, y, result));
        return error;
    }

private:
    Real flush(Real x) const { return format_.is_denormal(x) ? std::copysign(0.0L, x) : x; }

    double distance_if_flushed(Real x, Real y, Real result) const {
        const bool floors = function_.op == Op::remainder || function_.op == Op::floor_divide;
        // By a divisor this small, a remainder may be flushed and pass for an exact division.
        if (floors && y != 0 && std::abs(y) < std::ldexp(format_.smallest_normal, format_.digits + 3))
            return 0;
        double least = wrong;
        for (const Real a : {x, flush(x)}) {
            for (const Real b : {y, flush(y)}) {
                least = std::min(least, distance(a, flush(result), function_.reference(a, b, format_)));
            }
        }
        return least;
    }

    /// Beside their later zeros, float32 sin and cos are held to 1e-10 absolute instead of 4 ULP.
    Real unit(Real x, Real expected) const {
        const bool is_wave = type_ == float32 && (function_.op == Op::sin || function_.op == Op::cos);
        return std::max(format_.ulp(expected), is_wave && std::abs(x) > 1 ? 1e-10L / 4 : 0);
    }

    double distance(Real x, Real result, Real expected) const {
        if (std::isnan(expected)) return std::isnan(result) ? 0 : wrong;
        if (std::isinf(expected)) return result == expected ? 0 : wrong;
        if (std::isnan(result)) return wrong;
        if (std::signbit(result) != std::signbit(expected) && result * expected == 0 &&
            has_signed_zero(function_.op)) {
            return wrong;
        }
        // A flushed result may have been any denormal, and an infinity any number that overflowed.
        const Real least = flushes_ && result == 0 ? format_.smallest_normal : 0;
        const auto bounded = [&](Real value) { return std::clamp(std::abs(value), least, format_.overflow); };
        const Real gap = bounded(result) + (result * expected < 0 ? bounded(expected) : -bounded(expected));
        return static_cast<double>(std::abs(gap) / unit(x, expected));
    }

    static constexpr double wrong = std::numeric_limits<double>::infinity();

    const FloatFunction& function_;
    DType type_;
    FloatFormat format_;
    bool flushes_;
};

}  // namespace

#define ROW(op, ulps, value)                                                                          \
    FloatFunction {                                                                                   \
        Op::op, ulps,                                                                                 \
            [](Real x, [[maybe_unused]] Real y, [[maybe_unused]] const FloatFormat& format) -> Real { \
                return value;                                                                         \
            }                                                                                         \
    }

const std::vector<FloatFunction>& basic_functions() {
    constexpr double rounded = 0.501;  // The reference is rounded too.
    static const std::vector functions{
        ROW(add, rounded, x + y),
        ROW(subtract, rounded, x - y),
        ROW(multiply, rounded, x * y),
        ROW(floor_divide, 2, floored_quotient(x, y, format)),
        ROW(remainder, rounded, floored_remainder(x, y)),
        ROW(fmod, 0, std::fmod(x, y)),
        ROW(maximum, 0, std::isnan(y) ? y : std::max(x, y)),
        ROW(minimum, 0, std::isnan(y) ? y : std::min(x, y)),
        ROW(negative, 0, -x),
        ROW(abs, 0, std::abs(x)),
        ROW(sign, 0, std::isnan(x) ? x : (x > 0) - (x < 0)),
        ROW(copysign, 0, std::copysign(x, y)),
        ROW(floor, 0, std::floor(x)),
        ROW(ceil, 0, std::ceil(x)),
        ROW(trunc, 0, std::trunc(x)),
        ROW(round, 0, std::rint(x)),
        ROW(equal, 0, x == y),
        ROW(not_equal, 0, x != y),
        ROW(less, 0, x < y),
        ROW(less_equal, 0, x <= y),
        ROW(isnan, 0, std::isnan(x)),
        ROW(isinf, 0, std::isinf(x)),
        ROW(isfinite, 0, std::isfinite(x)),
        ROW(signbit, 0, std::signbit(x)),
    };
    return functions;
}

const std::vector<FloatFunction>& approximated_functions() {
    static const std::vector functions{
        ROW(divide, 4, x / y),           ROW(sqrt, 4, std::sqrt(x)),   ROW(cbrt, 4, std::cbrt(x)),
        ROW(hypot, 4, std::hypot(x, y)), ROW(pow, 4, power(x, y)),     ROW(exp, 4, std::exp(x)),
        ROW(exp2, 4, std::exp2(x)),      ROW(expm1, 4, std::expm1(x)), ROW(log, 4, std::log(x)),
        ROW(log2, 4, std::log2(x)),      ROW(log10, 4, std::log10(x)), ROW(log1p, 4, std::log1p(x)),
        ROW(sin, 4, std::sin(x)),        ROW(cos, 4, std::cos(x)),     ROW(tan, 4, std::tan(x)),
        ROW(asin, 4, std::asin(x)),      ROW(acos, 4, std::acos(x)),   ROW(atan, 4, std::atan(x)),
        ROW(atan2, 4, std::atan2(x, y)), ROW(sinh, 4, std::sinh(x)),   ROW(cosh, 4, std::cosh(x)),
        ROW(tanh, 4, std::tanh(x)),      ROW(asinh, 4, std::asinh(x)), ROW(acosh, 4, std::acosh(x)),
        ROW(atanh, 4, std::atanh(x)),    ROW(erf, 4, std::erf(x)),
    };
    return functions;
}

#undef ROW

std::vector<WorstError> measure(const std::vector<FloatFunction>& functions, const Arguments& arguments) {
    std::vector<Call> calls;
    calls.reserve(functions.size());
    for (const FloatFunction& function : functions) calls.push_back(call_of(function.op, arguments.type));
    const std::vector<Column> results = machine().run(calls, arguments);

    std::vector<WorstError> worst(functions.size());
    for (std::size_t k = 0; k < functions.size(); ++k) {
        const Judge judge(functions[k], arguments.type);
        for (std::size_t i = 0; i < arguments.x.size(); ++i) {
            const WorstError error = judge(arguments.x[i], arguments.y[i], results[k].at(i));
            if (error.ulps > worst[k].ulps) worst[k] = error;
        }
    }
    return worst;
}

}  // namespace vgpu::test
