#include "frontend/autodiff/derivatives.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numbers>
#include <numeric>

#include "frontend/array/views.hpp"
#include "frontend/fft/transform.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

using primitive::constant_like;
using primitive::Repeats;

/// The square itself may overflow or vanish where the quotient does not.
Array over_square(const Array& a, const Array& length) { return a / length / length; }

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
        case Op::atan: return over_square(g, hypot(x, 1));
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
        case Op::divide: return first ? g / b : -(g / b) * y;
        case Op::remainder: return first ? g : -g * floor_divide(a, b);
        case Op::fmod: return first ? g : -g * round((a - y) / b);
        case Op::pow:
            if (!first) return g * y * log(where(a == 0, 1, a));
            // 0 to the power 0 has the slope 0, not 0 times infinity.
            return g * b * pow(a, where((b == 0) & !isfinite(1 / a), 1, b - 1));
        case Op::maximum: return where(own == other, 0.5 * g, where(own < other, 0, g));
        case Op::minimum: return where(own == other, 0.5 * g, where(own > other, 0, g));
        case Op::hypot: return g * (own / where(y == 0, 1, y));
        case Op::atan2: return (first ? g : -g) * over_square(other, hypot(a, b));
        case Op::copysign:
            return first ? std::optional(where(signbit(a) == signbit(b), g, -g)) : std::nullopt;
        case Op::floor_divide: return std::nullopt;
        default: internal_error(fmt::format("{} has no derivative", ir::info(op).name));
    }
}

/// Where a choice takes its operand number `k`.
std::optional<Array> where_chosen(Op op, std::span<const Array> x, std::size_t k) {
    if (op == Op::where) return k == 1 ? x[0] : !x[0];
    if (op == Op::maximum) return !(x[k] < x[1 - k]);
    if (op == Op::minimum) return !(x[k] > x[1 - k]);
    return std::nullopt;
}

/// Whether the slope is computed from arrays, which may hold anything where the result is not used.
bool has_computed_slope(const Tape::Entry& entry, std::size_t k) {
    const Op op = entry.operation.op;
    if (op == Op::multiply || (op == Op::divide && k == 0))
        return node_of(entry.operands[1 - k]).operation.op != Op::scalar;
    constexpr std::array plain{Op::cast,  Op::negative, Op::add,    Op::subtract,
                               Op::where, Op::maximum,  Op::minimum};
    return std::ranges::count(plain, op) == 0;
}

std::optional<Array> times_slope(const Tape::Entry& entry, std::size_t k, const Array& g) {
    const Op op = entry.operation.op;
    const std::vector<Array>& x = entry.operands;
    if (op == Op::where) return k == 1 ? where(x[0], g, 0) : where(x[0], 0, g);
    // float16 has too small a range for the steps of a formula.
    const bool widens = type_of(g) == float16 && has_computed_slope(entry, k);
    const auto wide = [&](const Array& a) { return widens && type_of(a) == float16 ? a.astype(float32) : a; };
    const auto share = x.size() == 1
                           ? through_unary(op, wide(x[0]), wide(entry.result), wide(g))
                           : through_binary(op, wide(x[0]), wide(x[1]), k == 0, wide(entry.result), wide(g));
    return share && widens ? share->astype(float16) : share;
}

Array union_of(const std::vector<Array>& masks) {
    return std::accumulate(masks.begin() + 1, masks.end(), masks.front(), std::bit_or());
}

std::optional<Gradient> through_elementwise(const Tape::Entry& entry, std::size_t k, const Gradient& g) {
    const std::optional<Array> value = times_slope(entry, k, g.value);
    if (!value) return std::nullopt;
    Gradient share{*value, g.used, g.deferred_masks};
    if (const auto chosen = where_chosen(entry.operation.op, entry.operands, k)) {
        share.used = {g.used.empty() ? *chosen : *chosen & union_of(g.used)};
    } else if (!g.used.empty() && has_computed_slope(entry, k)) {
        share.used = {union_of(g.used)};
        rebind(share.value, where(share.used.front(), *value, 0));
    }
    return entry.operands[k].ndim() < value->ndim() ? Gradient{sum(share.value)} : share;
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

/// `a` moved by some places along an axis, with `fill` in those that it leaves.
Array moved_along(const Array& a, int axis, std::int64_t places, double fill) {
    const std::int64_t kept = shape_of(a)[axis] - std::abs(places);
    if (kept <= 0) return constant_like(a, fill);
    return primitive::overlay(constant_like(a, fill),
                              sliced(a, axis, std::max<std::int64_t>(-places, 0), kept),
                              along(a.ndim(), axis, std::max<std::int64_t>(places, 0)));
}

/// The factors before each one times those after it. With no division, zeros and tiny factors need no care.
Array product_of_others(const Array& x, AxisSet axes) {
    const Shape order = with_axes_last(x.ndim(), axes);
    const Array arranged = permuted(x, order);
    const std::int64_t count = ir::element_count(only_axes(shape_of(x), axes));
    const Array lines = reshaped(arranged, {x.size() / count, count});
    const Array before = moved_along(cumprod(lines, 1), 1, 1, 1);
    const Array after = moved_along(flip(cumprod(flip(lines, 1), 1), 1), 1, -1, 1);
    Shape back = order;
    for (int axis = 0; axis < x.ndim(); ++axis) back[order[axis]] = axis;
    return permuted(reshaped(before * after, shape_of(arranged)), back);
}

Array through_reduce(const ir::Operation& reduce, const Array& x, const Array& g) {
    const auto back = [&](const Array& a) {
        return spread(a, shape_of(x), static_cast<AxisSet>(~reduce.axes));
    };
    const auto over = [&](Op combine, const Array& a) { return primitive::reduce(a, combine, reduce.axes); };
    if (reduce.combine == Op::add) return back(g);
    if (reduce.combine == Op::multiply) return back(g) * product_of_others(x, reduce.axes);
    // Ties share the gradient. Two kernels could round `x` differently, and then find no winner.
    const Array stored = primitive::materialise(x);
    const Array wins = (stored == back(over(reduce.combine, stored))).astype(type_of(x));
    return wins * back(g / over(Op::add, wins));
}

Array through_sort(const Array& x, const Array& g) {
    const Array positions = primitive::iota(shape_of(x), place_of(x));
    const Array row_starts = positions - positions % std::max<std::int64_t>(shape_of(x)[-1], 1);
    return primitive::scatter(constant_like(x, 0), row_starts + primitive::argsort(x), g, Repeats::none);
}

/// Each result's gradient goes to the latest element that it equals.
Array through_running_extreme(Op extreme, int axis, const Array& x, const Array& g) {
    const Array stored = primitive::materialise(x);
    const Array leads = (stored == primitive::scan(stored, extreme, axis)) | isnan(stored);
    const Array leaders =
        primitive::scan(where(leads, primitive::iota(shape_of(x), place_of(x)), 0), Op::maximum, axis);
    return primitive::scatter(constant_like(x, 0), leaders, g, Repeats::add_up);
}

Array through_segment_sum(std::int64_t segments, const Array& layout, const Array& terms, const Array& g) {
    const Array ends = sliced(layout, 0, 1, segments);
    return primitive::gather(g,
                             searchsorted(ends, primitive::iota(shape_of(terms), place_of(g)), Side::right));
}

Array through_scan(const ir::Operation& scan, const Array& x, const Array& y, const Array& g) {
    const int axis = std::countr_zero(scan.axes);
    if (scan.combine == Op::add) return flip(cumsum(flip(g, axis), axis), axis);
    if (scan.combine != Op::multiply) return through_running_extreme(scan.combine, axis, x, g);
    // Solves later[i] = g[i] + x[i + 1] * later[i + 1] by doubling, which divides by nothing.
    Array later = g;
    Array factors = moved_along(x, axis, -1, 0);
    for (std::int64_t reach = 1; reach < shape_of(x)[axis]; reach *= 2) {
        rebind(later, primitive::materialise(later + factors * moved_along(later, axis, -reach, 0)));
        rebind(factors, primitive::materialise(factors * moved_along(factors, axis, -reach, 0)));
    }
    return moved_along(y, axis, 1, 1) * later;
}

Array through_structure(const ir::Operation& operation, const Tape::Entry& entry, std::size_t k,
                        const Array& g) {
    const std::vector<Array>& x = entry.operands;
    switch (operation.op) {
        case Op::input: return g.to(x[0].device());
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
        case Op::segment_sum: return through_segment_sum(operation.runs, x[0], x[1], g);
        case Op::fourier: return through_transform(operation, shape_of(x[0]), k, g);
        case Op::sort: return through_sort(x[0], g);
        case Op::matmul:
            return k == 0 ? matmul(g, swapaxes(x[1], -1, -2)) : matmul(swapaxes(x[0], -1, -2), g);
        default: internal_error(fmt::format("{} has no derivative", ir::info(operation.op).name));
    }
}

/// Whether an operation that only moves elements may leave out some of its operand number `k`.
bool leaves_some_out(const Tape::Entry& entry, std::size_t k) {
    const ir::Operation& operation = entry.operation;
    if (ir::is_view(operation.op)) return ir::element_count(operation.shape) < entry.operands[k].size();
    return k == 0 && (ir::is_update(operation.op) || operation.op == Op::gather ||
                      (operation.op == Op::scatter && operation.combine != Op::add));
}

/// The elements of the first operand that such an operation passes on, which its derivative can count.
Array passed_on(Tape::Entry entry) {
    const auto counts = [&](const Shape& shape, int each) {
        return primitive::constant(each, int32, shape, place_of(entry.operands[0]));
    };
    for (Array& operand : entry.operands) {
        if (ir::is_float(type_of(operand))) rebind(operand, counts(shape_of(operand), 0));
    }
    entry.operation.type = int32;
    return through_structure(entry.operation, entry, 0, counts(entry.operation.shape, 1)) != 0;
}

/// None if the slice repeats elements, or reaches outside the array.
std::optional<Array> add_to_slice(const Array& a, const ir::AxisMap& map, const Array& terms) {
    std::int64_t distinct = 1;
    for (int k = 0; k < a.ndim(); ++k) {
        const std::int64_t count = map.step[k] == 0 ? 1 : shape_of(terms)[map.axis[k]];
        const auto [least, greatest] = std::minmax({map.start[k], map.start[k] + (count - 1) * map.step[k]});
        if (least < 0 || greatest >= shape_of(a)[k]) return std::nullopt;
        distinct *= count;
    }
    if (distinct != terms.size()) return std::nullopt;
    return primitive::update(a, primitive::view(a, shape_of(terms), map) + terms, map);
}

/// The gradient that is the sum of two others.
Gradient with_masks_of(const Array& value, const Gradient& a, const Gradient& b) {
    constexpr std::size_t most_masks = 16;  // An array that is read in more parts is taken to be used whole.
    Gradient total{value};
    if (a.used.empty() || b.used.empty() || a.used.size() + b.used.size() > most_masks) return total;
    total.deferred_masks = std::max(a.deferred_masks, b.deferred_masks);
    total.used = a.used;
    total.used.insert(total.used.end(), b.used.begin(), b.used.end());
    return total;
}

}  // namespace

Gradient operator+(const Gradient& a, const Gradient& b) { return with_masks_of(a.value + b.value, a, b); }

std::optional<Gradient> add_in_place(const Tape::Entry& entry, const Gradient& g,
                                     const std::optional<Gradient>& sum) {
    const Op op = entry.operation.op;
    if (!sum || (op != Op::view && op != Op::gather) || g.value.size() == 0 ||
        4 * g.value.size() > sum->value.size())
        return std::nullopt;
    std::optional<Array> value;
    if (op == Op::view) {
        value = add_to_slice(sum->value, entry.operation.map, g.value);
    } else if (const Array& positions = entry.operands[1]; node_of(positions).operation.op == Op::slide) {
        value.emplace(primitive::scatter(sum->value, positions,
                                         primitive::gather(sum->value, positions) + g.value, Repeats::none));
    } else {
        value.emplace(primitive::scatter(sum->value, positions, g.value, Repeats::add_up));
    }
    if (!value) return std::nullopt;
    return with_masks_of(
        *value, *sum, {.used = {deferred(bool_, [entry] { return passed_on(entry); })}, .deferred_masks = 1});
}

std::optional<Gradient> pull_back(const Tape::Entry& entry, std::size_t k, const Gradient& g) {
    if (g.value.size() == 0 || entry.operands[k].size() == 0) return std::nullopt;
    if (ir::is_elementwise(entry.operation.op)) return through_elementwise(entry, k, g);
    if (entry.operation.op == Op::materialise) return g;
    Gradient share{through_structure(entry.operation, entry, k, g.value)};
    if (!leaves_some_out(entry, k)) return share;
    // An assignment keeps each element in its place, so a run of them can join their masks.
    constexpr int longest_chain = 16;
    const bool assigns = ir::is_update(entry.operation.op) || entry.operation.op == Op::scatter;
    const std::vector<Array> later =
        assigns && g.deferred_masks < longest_chain ? g.used : std::vector<Array>();
    share.used = {deferred(bool_, [entry, later] {
        return later.empty() ? passed_on(entry) : passed_on(entry) & union_of(later);
    })};
    share.deferred_masks = later.empty() ? 1 : g.deferred_masks + 1;
    return share;
}

}  // namespace vgpu::frontend
