#include "frontend/derivatives.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "frontend/views.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

using primitive::constant_like;
using primitive::Repeats;

/// For y = op(x).
std::optional<Array> through_unary(Op op, const Array& x, const Array& y, const Array& g) {
    using namespace std::numbers;
    switch (op) {
        case Op::cast: return g.astype(type_of(x));
        case Op::negative: return -g;
        case Op::abs: return g * sign(x);
        case Op::sqrt: return g / (2 * y);
        case Op::cbrt: return g / (3 * y * y);
        case Op::exp: return g * y;
        case Op::exp2: return g * y * ln2;
        case Op::expm1: return g * exp(x);
        case Op::log: return g / x;
        case Op::log2: return g / x * log2e;
        case Op::log10: return g / x * log10e;
        case Op::log1p: return g / (1 + x);
        case Op::sin: return g * cos(x);
        case Op::cos: return -g * sin(x);
        case Op::tan: return g * (1 + y * y);
        case Op::asin: return g / sqrt((1 - x) * (1 + x));
        case Op::acos: return -g / sqrt((1 - x) * (1 + x));
        case Op::atan: return g / (1 + x * x);
        case Op::sinh: return g * cosh(x);
        case Op::cosh: return g * sinh(x);
        case Op::tanh: return g * (1 - y) * (1 + y);
        case Op::asinh: return g / hypot(x, 1);
        case Op::acosh: return g / (sqrt(x - 1) * sqrt(x + 1));
        case Op::atanh: return g / ((1 - x) * (1 + x));
        case Op::erf: return g * exp(-x * x) * (2 * inv_sqrtpi);
        case Op::sign:
        case Op::floor:
        case Op::ceil:
        case Op::trunc:
        case Op::round: return std::nullopt;
        default: internal_error(fmt::format("{} has no derivative", ir::info(op).name));
    }
}

/// For y = op(a, b), with respect to `a` if `first`.
std::optional<Array> through_binary(Op op, const Array& a, const Array& b, bool first, const Array& y,
                                    const Array& g) {
    const Array& own = first ? a : b;
    const Array& other = first ? b : a;
    switch (op) {
        case Op::add: return g;
        case Op::subtract: return first ? g : -g;
        case Op::multiply: return g * other;
        case Op::divide: return first ? g / b : -g * y / b;
        case Op::remainder: return first ? g : -g * floor_divide(a, b);
        case Op::fmod: return first ? g : -g * round((a - y) / b);
        case Op::pow:
            return first ? g * b * pow(a, where(b == 0, 1, b - 1)) : g * y * log(where(a == 0, 1, a));
        case Op::maximum: return where(own == other, 0.5 * g, where(own < other, 0, g));
        case Op::minimum: return where(own == other, 0.5 * g, where(own > other, 0, g));
        case Op::hypot: return g * own / where(y == 0, 1, y);
        case Op::atan2: return (first ? g : -g) * other / (a * a + b * b);
        case Op::copysign:
            return first ? std::optional(where(signbit(a) == signbit(b), g, -g)) : std::nullopt;
        case Op::floor_divide: return std::nullopt;
        default: internal_error(fmt::format("{} has no derivative", ir::info(op).name));
    }
}

std::optional<Array> through_elementwise(Op op, const Tape::Entry& entry, std::size_t k, const Array& g) {
    const std::vector<Array>& x = entry.operands;
    if (op == Op::where) return k == 1 ? where(x[0], g, 0) : where(x[0], 0, g);
    if (x.size() == 1) return through_unary(op, x[0], entry.result, g);
    return through_binary(op, x[0], x[1], k == 0, entry.result, g);
}

Array through_view(const Array& source, ir::AxisMap map, const Array& g) {
    // Brings `g` into the source's order of axes, less what the view repeats or takes from outside the
    // source.
    const Shape& shape = shape_of(source);
    const Shape& seen = shape_of(g);
    Shape region = shape;
    ir::AxisMap from_g;
    AxisSet followed = 0;
    for (int k = 0; k < source.ndim(); ++k) {
        region[k] = 1;
        if (map.step[k] != 0) {
            const int axis = map.axis[k];
            const std::int64_t outside = map.step[k] == 1 ? std::max<std::int64_t>(-map.start[k], 0) : 0;
            map.start[k] += outside;
            region[k] =
                map.step[k] == 1 ? std::min(seen[axis] - outside, shape[k] - map.start[k]) : seen[axis];
            from_g.axis[axis] = static_cast<std::int8_t>(k);
            from_g.start[axis] = outside;
            from_g.step[axis] = 1;
            followed |= only(axis);
        }
        map.axis[k] = static_cast<std::int8_t>(k);
        if (region[k] == 1) map.step[k] = 1;
    }
    const auto repeated = static_cast<AxisSet>(primitive::every_axis(g.ndim()) & ~followed);
    const Shape summed = with_unit_axes(seen, repeated);
    const Array sums = summed == seen ? g : reshaped(primitive::reduce(g, Op::add, repeated), summed);
    Array part = primitive::view(sums, region, from_g);
    if (region == shape)
        return primitive::view(part, shape, map);  // At most a flip, which is its own inverse.
    const bool fuses =
        std::ranges::all_of(map.step, [](std::int64_t step) { return step == 0 || step == 1; });
    return (fuses ? primitive::overlay : primitive::update)(constant_like(source, 0), part, map);
}

Array through_restride(const Array& source, const ir::AxisMap& map, const Array& g) {
    if (g.size() == source.size() && map.step == ir::dense_strides(shape_of(g)))
        return reshaped(g, shape_of(source));
    const Array positions = primitive::restride(primitive::iota(shape_of(source), place_of(g)), shape_of(g),
                                                map.step, map.start[0]);
    return primitive::scatter(constant_like(source, 0), positions, g, Repeats::add_up);
}

Array through_scatter(const ir::Operation& scatter, const Tape::Entry& entry, std::size_t k, const Array& g) {
    const Array& positions = entry.operands[1];
    const bool adds = scatter.combine == Op::add;
    if (k == 0) {
        if (adds) return g;
        return primitive::scatter(g, positions, constant_like(entry.operands[2], 0),
                                  scatter.unique ? Repeats::none : Repeats::last_wins);
    }
    Array counts = (positions >= 0) & (positions < g.size());
    if (!adds && !scatter.unique) {
        const Array writes = primitive::iota(shape_of(positions), place_of(g));
        const Array none = primitive::constant(-1, type_of(writes), shape_of(g), place_of(g));
        const Array winners = primitive::scatter(none, positions, writes, Repeats::last_wins);
        rebind(counts, counts & (primitive::gather(winners, positions) == writes));
    }
    return where(counts, primitive::gather(g, positions), 0);
}

Array through_reduce(const ir::Operation& reduce, const Array& x, const Array& g) {
    const auto back = [&](const Array& a) {
        return spread(a, shape_of(x), static_cast<AxisSet>(~reduce.axes));
    };
    const auto over = [&](Op combine, const Array& a) { return primitive::reduce(a, combine, reduce.axes); };
    if (reduce.combine == Op::add) return back(g);
    if (reduce.combine == Op::multiply) {
        // The product of the others, without dividing by zero.
        const Array is_zero = x == 0;
        const Array factors = where(is_zero, 1, x);
        const Array other_zeros = back(over(Op::add, is_zero.astype(int32))) - is_zero;
        return where(other_zeros == 0, back(g * over(Op::multiply, factors)) / factors, 0);
    }
    // Ties share the gradient. Two kernels could round `x` differently, and then find no winner.
    const Array stored = primitive::store(x);
    const Array wins = (stored == back(over(reduce.combine, stored))).astype(type_of(x));
    return wins * back(g / over(Op::add, wins));
}

Array through_sort(const Array& x, const Array& g) {
    const Array positions = primitive::iota(shape_of(x), place_of(x));
    const Array row_starts = positions - positions % std::max<std::int64_t>(shape_of(x)[-1], 1);
    return primitive::scatter(constant_like(x, 0), row_starts + primitive::argsort(x), g, Repeats::none);
}

Array through_scan(const ir::Operation& scan, const Array& x, const Array& y, const Array& g) {
    const int axis = std::countr_zero(scan.axes);
    const auto sums_from_here = [&](const Array& a) { return flip(cumsum(flip(a, axis), axis), axis); };
    if (scan.combine == Op::add) return sums_from_here(g);
    // The first zero of a line gets the product of the others, and what follows it gets nothing.
    const Array is_zero = x == 0;
    const Array is_first_zero = is_zero & (cumsum(is_zero, axis) == 1);
    const Array without_it = cumprod(where(is_first_zero, 1, x), axis);
    return where(is_first_zero, sums_from_here(g * without_it), sums_from_here(g * y) / where(is_zero, 1, x));
}

Array through_structure(const ir::Operation& operation, const Tape::Entry& entry, std::size_t k,
                        const Array& g) {
    const std::vector<Array>& x = entry.operands;
    switch (operation.op) {
        case Op::input: return g.to(x[0].device());
        case Op::store: return g;
        case Op::view: return through_view(x[0], operation.map, g);
        case Op::restride: return through_restride(x[0], operation.map, g);
        case Op::update:
        case Op::overlay:
            return k == 0 ? primitive::record(operation, g, constant_like(x[1], 0))
                          : primitive::view(g, shape_of(x[1]), operation.map);
        case Op::gather: return primitive::scatter(constant_like(x[0], 0), x[1], g, Repeats::add_up);
        case Op::scatter: return through_scatter(operation, entry, k, g);
        case Op::reduce: return through_reduce(operation, x[0], g);
        case Op::scan: return through_scan(operation, x[0], entry.result, g);
        case Op::sort: return through_sort(x[0], g);
        case Op::matmul:
            return k == 0 ? matmul(g, swapaxes(x[1], -1, -2)) : matmul(swapaxes(x[0], -1, -2), g);
        default: internal_error(fmt::format("{} has no derivative", ir::info(operation.op).name));
    }
}

}  // namespace

std::optional<Array> pull_back(const Tape::Entry& entry, std::size_t k, const Array& g) {
    if (g.size() == 0 || entry.operands[k].size() == 0) return std::nullopt;
    const ir::Operation& operation = entry.operation;
    if (!ir::is_elementwise(operation.op)) return through_structure(operation, entry, k, g);
    std::optional<Array> share = through_elementwise(operation.op, entry, k, g);
    return share && entry.operands[k].ndim() == 0 ? sum(*share) : share;
}

}  // namespace vgpu::frontend
