#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/machine.hpp"

using namespace vgpu;
using namespace vgpu::test;

namespace {

__extension__ using Wide = __int128;

constexpr std::array integer_types{int8, uint8, int16, uint16, int32, uint32, int64, uint64};

Wide floored_quotient(Wide x, Wide y) { return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0); }

/// NumPy refuses a negative exponent. A kernel cannot, and gives the quotient rounded toward zero.
Wide power(Wide x, Wide y) {
    if (y < 0) return x == 1 || x == -1 ? power(x, -y) : 0;
    std::uint64_t product = 1;
    for (auto base = static_cast<std::uint64_t>(x); y != 0; y /= 2, base *= base) {
        if (y % 2 != 0) product *= base;
    }
    return product;
}

/// NumPy's result before it wraps.
Wide reference(Op op, Wide x, Wide y, int width) {
    const bool shifts = y >= 0 && y < width;
    switch (op) {
        case Op::add: return x + y;
        case Op::subtract: return x - y;
        case Op::multiply: return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
        case Op::floor_divide: return y == 0 ? 0 : floored_quotient(x, y);
        case Op::remainder: return y == 0 ? 0 : x - floored_quotient(x, y) * y;
        case Op::fmod: return y == 0 ? 0 : x % y;
        case Op::pow: return power(x, y);
        case Op::maximum: return std::max(x, y);
        case Op::minimum: return std::min(x, y);
        case Op::negative: return -x;
        case Op::abs: return std::max(x, -x);
        case Op::sign: return std::clamp<Wide>(x, -1, 1);
        case Op::equal: return x == y;
        case Op::not_equal: return x != y;
        case Op::less: return x < y;
        case Op::less_equal: return x <= y;
        case Op::signbit: return x < 0;
        case Op::bitwise_and: return x & y;
        case Op::bitwise_or: return x | y;
        case Op::bitwise_xor: return x ^ y;
        case Op::invert: return ~x;
        case Op::left_shift: return shifts ? x << y : 0;
        case Op::right_shift: return x >> (shifts ? y : width);
        default: return op == Op::isfinite;
    }
}

/// Checks each call against `expect(call, x, y)`, and reports only its first wrong result.
template <class Expect>
void check_calls(const std::vector<Call>& calls, const Arguments& arguments, Expect expect) {
    const std::vector<Column> results = machine().run(calls, arguments);
    for (std::size_t k = 0; k < calls.size(); ++k) {
        std::string fault;
        for (std::size_t i = 0; i < arguments.x.size() && fault.empty(); ++i) {
            const Real result = results[k].at(i);
            const Real expected = expect(calls[k], arguments.x[i], arguments.y[i]);
            if (result == expected || (std::isnan(result) && std::isnan(expected))) continue;
            fault = fmt::format("{} of {} {:.20g}, {:.20g} is {} {:.20g}, not {:.20g}",
                                ir::info(calls[k].op).name, to_string(arguments.type), arguments.x[i],
                                arguments.y[i], to_string(calls[k].result), result, expected);
        }
        CHECK(fault == "");
    }
}

std::vector<Call> calls_of(std::initializer_list<Op> ops, DType type) {
    std::vector<Call> calls;
    for (const Op op : ops) calls.push_back(call_of(op, type));
    return calls;
}

/// What NumPy gives on x86, where a float out of range becomes the most negative integer.
Real cast(Real x, DType from, DType to) {
    if (to == bool_) return x != 0;
    if (ir::is_float(to)) return FloatFormat(to).round(x);
    if (!ir::is_float(from)) return from_bits(to_bits(x), to);
    if (to == uint64 && x >= 0x1p63L) return x < 0x1p64L ? x : 0;
    const Real limit = to == uint32 || ir::bytes_of(to) == 8 ? 0x1p63L : 0x1p31L;
    return from_bits(to_bits(std::abs(x) < limit ? std::trunc(x) : -limit), to);
}

}  // namespace

TEST_CASE("integers wrap, divide and shift as in NumPy") {
    for (const DType type : integer_types) {
        const std::vector<Call> calls = calls_of(
            {Op::add,        Op::subtract,   Op::multiply,    Op::floor_divide, Op::remainder,   Op::fmod,
             Op::pow,        Op::maximum,    Op::minimum,     Op::negative,     Op::abs,         Op::sign,
             Op::equal,      Op::not_equal,  Op::less,        Op::less_equal,   Op::isnan,       Op::isinf,
             Op::isfinite,   Op::signbit,    Op::bitwise_and, Op::bitwise_or,   Op::bitwise_xor, Op::invert,
             Op::left_shift, Op::right_shift},
            type);
        check_calls(calls, draw_arguments(type, 4000), [&](const Call& call, Real x, Real y) {
            const Wide result =
                reference(call.op, static_cast<Wide>(x), static_cast<Wide>(y), 8 * ir::bytes_of(type));
            return from_bits(static_cast<std::uint64_t>(result), call.result);
        });
    }
}

TEST_CASE("arithmetic on bool is logical") {
    const std::vector<Call> calls =
        calls_of({Op::add, Op::multiply, Op::maximum, Op::minimum, Op::abs, Op::equal, Op::not_equal,
                  Op::less, Op::less_equal, Op::bitwise_and, Op::bitwise_or, Op::bitwise_xor, Op::invert},
                 bool_);
    check_calls(calls, {bool_, {0, 0, 1, 1}, {0, 1, 0, 1}}, [](const Call& call, Real x, Real y) -> Real {
        return call.op == Op::invert ? x == 0
                                     : reference(call.op, static_cast<Wide>(x), static_cast<Wide>(y), 1) != 0;
    });
}

TEST_CASE("every type converts to every other") {
    std::vector<Call> casts;
    for (std::size_t k = 0; k < ir::kernel_types; ++k) casts.push_back({Op::cast, static_cast<DType>(k)});
    for (const Call& source : casts) {
        const DType from = source.result;
        Arguments arguments = draw_arguments(from, 4000);
        if (machine().flushes_denormals && (from == float32 || from == float64)) {
            const auto may_flush = [](Real x) { return FloatFormat(float32).is_denormal(x); };
            std::ranges::replace_if(arguments.x, may_flush, 0);
        }
        check_calls(casts, arguments,
                    [&](const Call& call, Real x, Real) { return cast(x, from, call.result); });
    }
}

TEST_CASE("every float16 survives, and the points halfway between them round to even") {
    const FloatFormat half(float16);
    Arguments arguments{float32};
    for (Real x = 0; x < half.overflow; x += half.ulp(x)) {
        const Real halfway = x + half.ulp(x) / 2;
        const Real nudge = FloatFormat(float32).ulp(halfway);
        arguments.x.insert(arguments.x.end(), {x, -halfway, halfway - nudge, halfway + nudge});
    }
    arguments.y = arguments.x;
    check_calls({{Op::cast, float16}}, arguments, [&](const Call&, Real x, Real) { return half.round(x); });
}
