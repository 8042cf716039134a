#include <map>
#include <vgpu/vgpu.hpp>

#include "machine.hpp"

namespace vgpu::test {
namespace {

// clang-format off
const std::map<Op, Array (*)(const Operand&)> unary_functions{
    {Op::abs, abs},     {Op::sign, sign},   {Op::isnan, isnan}, {Op::isinf, isinf}, {Op::isfinite, isfinite},
    {Op::floor, floor}, {Op::ceil, ceil},   {Op::trunc, trunc}, {Op::round, round}, {Op::signbit, signbit},
    {Op::sqrt, sqrt},   {Op::cbrt, cbrt},   {Op::exp, exp},     {Op::exp2, exp2},   {Op::expm1, expm1},
    {Op::log, log},     {Op::log2, log2},   {Op::log10, log10}, {Op::log1p, log1p}, {Op::erf, erf},
    {Op::sin, sin},     {Op::cos, cos},     {Op::tan, tan},     {Op::asin, asin},   {Op::acos, acos},
    {Op::atan, atan},   {Op::sinh, sinh},   {Op::cosh, cosh},   {Op::tanh, tanh},   {Op::asinh, asinh},
    {Op::acosh, acosh}, {Op::atanh, atanh},
};

const std::map<Op, Array (*)(const Operand&, const Operand&)> binary_functions{
    {Op::add, operator+},         {Op::subtract, operator-},    {Op::multiply, operator*},
    {Op::divide, operator/},      {Op::remainder, operator%},   {Op::floor_divide, floor_divide},
    {Op::equal, operator==},      {Op::not_equal, operator!=},  {Op::fmod, fmod},
    {Op::less, operator<},        {Op::less_equal, operator<=}, {Op::pow, pow},
    {Op::bitwise_and, operator&}, {Op::bitwise_or, operator|},  {Op::bitwise_xor, operator^},
    {Op::left_shift, operator<<}, {Op::right_shift, operator>>}, {Op::copysign, copysign},
    {Op::maximum, maximum},       {Op::minimum, minimum},       {Op::hypot, hypot},
    {Op::atan2, atan2},
};
// clang-format on

Array apply(const Call& call, const Array& x, const Array& y) {
    if (call.op == Op::cast) return x.astype(call.result);
    if (call.op == Op::negative) return -x;
    if (call.op == Op::invert) return ~x;
    return ir::info(call.op).arity == 1 ? unary_functions.at(call.op)(x) : binary_functions.at(call.op)(x, y);
}

/// Calls `visitor` with a zero of a C++ type that holds every element of `type`.
template <class Visitor>
auto with_host_type(DType type, Visitor visitor) {
    switch (type) {
        case uint32: return visitor(std::uint32_t{});
        case int64: return visitor(std::int64_t{});
        case uint64: return visitor(std::uint64_t{});
        case float16:
        case float32: return visitor(float{});
        case float64: return visitor(double{});
        default: return visitor(std::int32_t{});
    }
}

Array upload(const Column& column, DType type) {
    return with_host_type(
        type, [&]<class T>(T) { return array(std::vector<T>(column.begin(), column.end())).astype(type); });
}

Column download(const Array& a) {
    return with_host_type(a.dtype(), [&]<class T>(T) {
        const std::vector<T> elements = a.to_vector<T>();
        return Column(elements.begin(), elements.end());
    });
}

std::vector<Column> run(const std::vector<Call>& calls, const Arguments& arguments) {
    const Array x = upload(arguments.x, arguments.type);
    const Array y = upload(arguments.y, arguments.type);
    eval(x, y);
    std::vector<Array> results;
    results.reserve(calls.size());
    for (const Call& call : calls) results.push_back(apply(call, x, y));
    eval(results);

    std::vector<Column> columns;
    columns.reserve(calls.size());
    for (const Array& result : results) columns.push_back(download(result));
    return columns;
}

}  // namespace

Machine default_machine() { return {default_device(), default_device() != "cpu", run}; }

}  // namespace vgpu::test
