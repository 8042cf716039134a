#include "vgpu/patterns.hpp"

#include <cmath>
#include <functional>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/indices.hpp"
#include "frontend/indexing/subscripts.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/ops/order.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;
using primitive::Repeats;

namespace {

Array sorted_along(Name name, Array (*sort_rows)(const Array&), const Array& a, AnyInteger given_axis) {
    const int axis = checked_axis(name, given_axis, shape_of(a));
    if (index_type(shape_of(a)[axis]) != int32)
        fail("{}: axis {} of the shape {} is too long to sort", name, axis, to_string(shape_of(a)));
    return moveaxis(sort_rows(moveaxis(a, axis, -1)), -1, axis);
}

/// Element i of the result is that of `a` with `indices`[i] for its coordinate along `axis`.
Array gather_along(const Array& a, const Array& indices, int axis) {
    if (a.ndim() == 1) return primitive::gather(a, indices);
    ir::PerAxis strides = ir::dense_strides(shape_of(a));
    const std::int64_t stride = strides[axis];
    for (int k = 0; k < a.ndim(); ++k) {
        if (k == axis || shape_of(a)[k] == 1) strides[k] = 0;
    }
    const Array lines =
        primitive::restride(primitive::iota(shape_of(a), place_of(a)), shape_of(indices), strides);
    return primitive::gather(a, lines + indices.astype(type_of(lines)) * stride);
}

/// Sums weights by bin, and skips those whose bin does not exist.
Array tally(const Array& bins, const Array& weights, std::int64_t length) {
    const Array zeros = primitive::constant(0, type_of(weights), {length}, place_of(bins));
    return primitive::scatter(zeros, bins, weights, Repeats::add_up);
}

Array one_each(const Array& a) {
    return primitive::constant(1, index_type(a.size()), shape_of(a), place_of(a));
}

std::pair<Array, Array> evaluated_extremes(Name name, const Array& a) {
    check_closed(name, a);
    std::pair extremes{min(a), max(a)};
    eval(extremes.first, extremes.second);
    return extremes;
}

/// Counts the elements in bins that begin at `starts`, the last of which ends at `last` and includes it.
Array count_between(const Array& a, const Array& starts, const Operand& last, std::int64_t bins) {
    return tally(where(a <= last, searchsorted(starts, a, Side::right) - 1, -1), one_each(a), bins);
}

/// The host rounds each number once, so that all devices sort an element into the same bin.
Array uploaded(const std::vector<double>& numbers, DType type, const Array& beside) {
    std::vector<std::byte> data(numbers.size() * itemsize(type));
    convert(std::as_bytes(std::span(numbers)), float64, data.data(), type);
    return upload(device_of(beside), {numbers.size()}, type, data);
}

/// The least integer in each bin, as far as the type of `a` has one.
Array integer_starts(std::vector<double> edges, const Array& a) {
    edges.pop_back();
    for (double& edge : edges) edge = std::ceil(edge);
    const DType type = type_of(a) == uint32 ? uint32 : int32;
    std::erase_if(edges, [&](double edge) { return edge > 0 && !fits(edge, type); });
    return uploaded(edges, type, a);
}

/// A binary search that halves the candidates at each step, whatever it finds.
Array count_before(const Array& sorted, const Shape& shape,
                   const std::function<Array(const Array&)>& is_before) {
    const std::int64_t n = sorted.size();
    Array low = primitive::constant(0, index_type(n), shape, place_of(sorted));
    for (std::int64_t candidates = n + 1; candidates > 1; candidates -= candidates / 2) {
        const std::int64_t half = candidates / 2;
        rebind(low, where(is_before(primitive::gather(sorted, low + (half - 1))), low + half, low));
    }
    return low;
}

void check_range(double low, double high) {
    if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
        fail("histogram: the range from {} to {} must be finite and ascend", low, high);
    }
}

}  // namespace

Array argsort(const Array& a, AnyInteger axis) {
    return sorted_along("argsort", primitive::argsort, a, axis);
}

Array sort(const Array& a, AnyInteger axis) { return sorted_along("sort", primitive::sort, a, axis); }

Array unique(const Array& a) {
    check_closed("unique", a);
    Array sorted = sort(ravel(a));
    if (a.size() < 2) return sorted;
    const Array keys = order_keys(sorted);
    const Array starts = pad(keys(slice(1, {})) != keys(slice(-1)), {1, 0}, Pad::constant, true);
    return primitive::gather(sorted, flatnonzero(starts));
}

Array searchsorted(const Array& sorted, const Operand& values, Side side) {
    check_axes_between("searchsorted", sorted, 1, 1);
    const auto precedes = [&](const Operand& a, const Operand& b) {
        return side == Side::left ? a < b : a <= b;
    };
    const Array* array = Access::array(values);
    if (array != nullptr) check_same_device("searchsorted", sorted, *array);
    const Shape shape = array != nullptr ? shape_of(*array) : Shape();
    // The operators compare integers exactly, and only floats on both sides can have NaN equal NaN.
    if (!ir::is_float(type_of(sorted)) || (array != nullptr && !ir::is_float(type_of(*array)))) {
        return count_before(sorted, shape, [&](const Array& probe) {
            if (array == nullptr) return precedes(probe, values) | std::isnan(Access::scalar(values).real);
            return ir::is_float(type_of(*array)) ? precedes(probe, values) | isnan(values)
                                                 : precedes(probe, values);
        });
    }
    const DType type = common_type(sorted, values);
    const Array wanted = order_keys(to_array("searchsorted", values, type, place_of(sorted)));
    return count_before(order_keys(sorted.astype(type)), shape,
                        [&](const Array& probe) { return precedes(probe, wanted); });
}

Array take(const Array& a, const Operand& indices) { return take(ravel(a), indices, 0); }

Array take(const Array& a, const Operand& indices, AnyInteger given_axis) {
    const int axis = checked_axis("take", given_axis, shape_of(a));
    const DType type = common_type(indices);
    if (!ir::is_integer(type)) fail("take: indices must be integers, but their type is {}", to_string(type));
    std::vector<Subscript> subscripts(axis, slice());
    if (const Array* array = Access::array(indices)) {
        subscripts.emplace_back(*array);
        return primitive::gather(a, select_positions("take", a, subscripts).positions);
    }
    const auto index =
        type == uint64 ? INT64_MAX : static_cast<std::int64_t>(Access::scalar(indices).integer);
    subscripts.emplace_back(checked_index("take", index, shape_of(a), axis));
    return a(subscripts);
}

Array take_along_axis(const Array& a, const Array& indices, AnyInteger given_axis) {
    constexpr Name name = "take_along_axis";
    const int axis = checked_axis(name, given_axis, shape_of(a));
    check_same_device(name, a, indices);
    if (indices.ndim() != a.ndim()) {
        fail("{}: the indices {} and the array {} must have equally many axes", name,
             to_string(shape_of(indices)), to_string(shape_of(a)));
    }
    const Shape shape = broadcast_together(name, with_extent(shape_of(a), axis, 1), shape_of(indices));
    return gather_along(a, broadcast(checked_indices(name, indices, shape_of(a), axis), shape), axis);
}

Array scatter_add(const Array& a, const Array& indices, const Operand& values) {
    const auto [positions, distinct] = select_positions("scatter_add", a, std::array{Subscript(indices)});
    if (ir::is_float(common_type(values)) && !ir::is_float(type_of(a))) {
        fail("scatter_add: cannot add floats to an array of type {}: use astype", to_string(type_of(a)));
    }
    const Array terms = fitted("scatter_add", values, type_of(a), shape_of(positions), a);
    return distinct ? primitive::scatter(a, positions, primitive::gather(a, positions) + terms, Repeats::none)
                    : primitive::scatter(a, positions, terms, Repeats::add_up);
}

Array flatnonzero(const Array& a) {
    check_closed("nonzero", a);
    Array positions = primitive::iota({a.size()}, place_of(a));
    if (a.size() == 0) return positions;
    const Array flags = primitive::materialise(ravel(a).astype(bool_));
    const Array counts = cumsum(flags);
    const Array slots =
        primitive::constant(0, type_of(positions), {counts(-1).item<std::int64_t>()}, place_of(a));
    return primitive::scatter(slots, where(flags, counts - 1, -1), positions, Repeats::none);
}

std::vector<Array> nonzero(const Array& a) {
    check_axes_between("nonzero", a, 1);
    const Array positions = flatnonzero(a);
    if (a.ndim() == 1) return {positions};
    const ir::PerAxis strides = ir::dense_strides(shape_of(a));
    std::vector<Array> axes;
    axes.reserve(a.ndim());
    for (int axis = 0; axis < a.ndim(); ++axis)
        axes.push_back(floor_divide(positions, strides[axis]) % shape_of(a)[axis]);
    return axes;
}

Array bincount(const Array& a, AnyInteger minlength) { return bincount(a, one_each(a), minlength); }

Array bincount(const Array& a, const Array& weights, AnyInteger minlength) {
    check_axes_between("bincount", a, 1, 1);
    check_same_device("bincount", a, weights);
    if (ir::is_float(type_of(a)))
        fail("bincount: takes integers, but the array's type is {}", to_string(type_of(a)));
    if (shape_of(weights) != shape_of(a)) {
        fail("bincount: the weights' shape {} is not the array's shape {}", to_string(shape_of(weights)),
             to_string(shape_of(a)));
    }
    if (minlength.value < 0) fail("bincount: minlength {} is negative", minlength.value);
    std::int64_t length = minlength.value;
    if (a.size() > 0) {
        const auto [least, greatest] = evaluated_extremes("bincount", a);
        if (least.item<double>() < 0)
            fail("bincount: the element {} is negative", least.item<std::int64_t>());
        const auto last =
            static_cast<std::int64_t>(std::min<std::uint64_t>(greatest.item<std::uint64_t>(), INT64_MAX));
        length = std::max(length, checked_sum("bincount", last, 1));
    }
    check_shape("bincount", {length});
    const DType type =
        ir::is_float(type_of(weights)) ? type_of(weights) : result_type(type_of(weights), int32);
    return tally(a.astype(index_type(length)), weights.astype(type), length);
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins) {
    if (a.size() == 0) return histogram(a, bins, {0, 1});
    const Array stored = primitive::materialise(a);
    const auto [least, greatest] = evaluated_extremes("histogram", stored);
    return histogram(stored, bins, {least.item<double>(), greatest.item<double>()});
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins, std::pair<Scalar, Scalar> range) {
    if (bins.value < 1) fail("histogram: there must be at least one bin, not {}", bins.value);
    check_range(range.first.real, range.second.real);
    const double widening = range.first.real == range.second.real ? 0.5 : 0;
    const double low = range.first.real - widening;
    const double high = range.second.real + widening;
    check_shape("histogram", {checked_sum("histogram", bins.value, 1)});
    const double width = (high - low) / static_cast<double>(bins.value);
    std::vector<double> exact;
    for (std::int64_t k = 0; k < bins.value; ++k) exact.push_back(low + static_cast<double>(k) * width);
    exact.push_back(high);
    const Array edges = uploaded(exact, real_type(type_of(a)), a);
    if (ir::is_float(type_of(a)) || type_of(edges) == float64)
        return {count_between(a, edges(slice(-1)), edges(-1), bins.value), edges};
    return {count_between(a, integer_starts(std::move(exact), a), high, bins.value), edges};
}

std::pair<Array, Array> histogram(const Array& a, const Array& edges) {
    check_axes_between("histogram", edges, 1, 1);
    check_same_device("histogram", a, edges);
    check_closed("histogram", edges);
    if (edges.size() < 2) fail("histogram: there must be at least two edges, not {}", edges.size());
    if (!all(edges(slice(-1)) <= edges(slice(1, {})))) fail("histogram: the edges must ascend");
    return {count_between(a, edges(slice(-1)), edges(-1), edges.size() - 1), edges};
}

}  // namespace vgpu
