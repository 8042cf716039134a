#include "ir/graph/bounds.hpp"

#include <algorithm>

#include "ir/graph/node.hpp"

namespace vgpu::ir {
namespace {

Bounds bounds_of_type(DType type) {
    const int bits = type == bool_ ? 1 : 8 * bytes_of(type);
    if (bits >= 32) return is_unsigned(type) ? Bounds{.least = 0} : Bounds();
    return is_signed(type) ? Bounds{-(1 << (bits - 1)), (1 << (bits - 1)) - 1} : Bounds{0, (1 << bits) - 1};
}

/// Results that the type cannot hold wrap around, and may then be anything.
Bounds between(std::initializer_list<std::int64_t> extremes, DType type) {
    const Bounds all = bounds_of_type(type);
    const auto [least, greatest] = std::minmax(extremes);
    if (least < all.least || greatest > all.greatest) return all;
    return {static_cast<std::int32_t>(least), static_cast<std::int32_t>(greatest)};
}

std::int64_t integer_in(Bits bits, DType type) {
    const int spare = 64 - 8 * bytes_of(type);
    return is_signed(type) ? static_cast<std::int64_t>(bits << spare) >> spare
                           : static_cast<std::int64_t>(bits);
}

Bounds of_arithmetic(Op op, DType type, Bounds x, Bounds y) {
    const auto [a, b] = std::pair<std::int64_t, std::int64_t>(x.least, x.greatest);
    const auto [c, d] = std::pair<std::int64_t, std::int64_t>(y.least, y.greatest);
    if (op == Op::remainder && y.are_finite() && c > 0) return between({0, d - 1}, type);
    if (op == Op::bitwise_and && (a >= 0 || c >= 0))
        return {0, std::min(a >= 0 ? x.greatest : y.greatest, c >= 0 ? y.greatest : x.greatest)};
    if (!x.are_finite() || !y.are_finite()) return bounds_of_type(type);
    if (op == Op::add) return between({a + c, b + d}, type);
    if (op == Op::subtract) return between({a - d, b - c}, type);
    if (op == Op::multiply) return between({a * c, a * d, b * c, b * d}, type);
    if (op == Op::floor_divide && a >= 0 && c > 0) return between({a / d, b / c}, type);
    if (op == Op::right_shift && a >= 0 && c >= 0 && c < 32) return between({0, b >> c}, type);
    return bounds_of_type(type);
}

}  // namespace

Bounds infer_bounds(const Node& node) {
    const Operation& operation = node.operation;
    const DType type = operation.type;
    const auto of = [&](std::size_t k) { return node.operands()[k]->bounds; };
    const auto either = [](Bounds a, Bounds b) {
        return Bounds{std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
    };
    switch (operation.op) {
        case Op::scalar: return between({integer_in(operation.bits, type)}, type);
        case Op::iota: return between({0, element_count(operation.shape) - 1}, type);
        case Op::argsort: return between({0, operation.shape[-1] - 1}, type);
        case Op::view:
        case Op::restride:
        case Op::materialise:
        case Op::gather:
        case Op::sort: return of(0);
        case Op::update:
        case Op::overlay: return either(of(0), of(1));
        case Op::where: return either(of(1), of(2));
        case Op::cast:
            return of(0).are_finite() ? between({of(0).least, of(0).greatest}, type) : bounds_of_type(type);
        case Op::minimum:
            return {std::min(of(0).least, of(1).least), std::min(of(0).greatest, of(1).greatest)};
        case Op::maximum:
            return {std::max(of(0).least, of(1).least), std::max(of(0).greatest, of(1).greatest)};
        default:
            return is_elementwise(operation.op) && node.operands().size() == 2
                       ? of_arithmetic(operation.op, type, of(0), of(1))
                       : bounds_of_type(type);
    }
}

}  // namespace vgpu::ir
