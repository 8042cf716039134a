// The calls of patterns.hpp that add terms up in bins.

#include <cmath>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/indices.hpp"
#include "frontend/indexing/subscripts.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;
using primitive::Repeats;

namespace {

/// In the type of their sums.
Array checked_weights(Name name, const Array& a, const Array& weights) {
    check_same_device(name, a, weights);
    if (shape_of(weights) != shape_of(a)) {
        fail("{}: the weights' shape {} is not the array's shape {}", name, to_string(shape_of(weights)),
             to_string(shape_of(a)));
    }
    const DType type = type_of(weights);
    return weights.astype(ir::is_float(type) ? type : result_type(type, int32));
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

/// Sums the elements' weights in bins that begin at `starts`, the last of which ends at `last` and includes
/// it.
Array tally_between(const Array& a, const Array& weights, const Array& starts, const Operand& last,
                    std::int64_t bins) {
    return tally(where(a <= last, searchsorted(starts, a, Side::right) - 1, -1),
                 checked_weights("histogram", a, weights), bins);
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

void check_range(double low, double high) {
    if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
        fail("histogram: the range from {} to {} must be finite and ascend", low, high);
    }
}

Array added_at(const Array& a, std::span<const Subscript> subscripts, const Operand& values) {
    const auto [positions, distinct] =
        has_arrays(subscripts)
            ? select_positions("scatter_add", a, subscripts)
            : Positions{select_view(primitive::iota(shape_of(a), place_of(a)), subscripts), true};
    if (ir::is_float(common_type(values)) && !ir::is_float(type_of(a))) {
        fail("scatter_add: cannot add floats to an array of type {}: use astype", to_string(type_of(a)));
    }
    const Array terms = fitted("scatter_add", values, type_of(a), shape_of(positions), a);
    return distinct ? primitive::scatter(a, positions, primitive::gather(a, positions) + terms, Repeats::none)
                    : primitive::scatter(a, positions, terms, Repeats::add_up);
}

}  // namespace

Array scatter_add(const Array& a, const Array& indices, const Operand& values) {
    return added_at(a, std::array{Subscript(indices)}, values);
}

Array scatter_add(const Array& a, std::initializer_list<Subscript> subscripts, const Operand& values) {
    return added_at(a, subscripts, values);
}

Array scatter_add(const Array& a, const std::vector<Array>& indices, const Operand& values) {
    return added_at(a, std::vector<Subscript>(indices.begin(), indices.end()), values);
}

Array bincount(const Array& a, AnyInteger minlength) { return bincount(a, one_each(a), minlength); }

Array bincount(const Array& a, const Array& weights, AnyInteger minlength) {
    check_axes_between("bincount", a, 1, 1);
    if (ir::is_float(type_of(a)))
        fail("bincount: takes integers, but the array's type is {}", to_string(type_of(a)));
    const Array terms = checked_weights("bincount", a, weights);
    if (minlength.value < 0) fail("bincount: minlength {} is negative", minlength.value);
    std::int64_t length = minlength.value;
    if (node_of(a).open_loop != 0) {
        if (length == 0)
            fail("bincount: in a body of iterate it needs a minlength, which is then its length");
        const Array bins = type_of(a) == bool_ ? a.astype(int32) : a;
        return tally(checked_indices("bincount", bins, {length}, 0, Negatives::refused), terms, length);
    }
    if (a.size() > 0) {
        const auto [least, greatest] = evaluated_extremes("bincount", a);
        if (least.item<double>() < 0)
            fail("bincount: the element {} is negative", least.item<std::int64_t>());
        const auto last =
            static_cast<std::int64_t>(std::min<std::uint64_t>(greatest.item<std::uint64_t>(), INT64_MAX));
        length = std::max(length, checked_sum("bincount", last, 1));
    }
    check_shape("bincount", {length});
    return tally(a.astype(index_type(length)), terms, length);
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins) { return histogram(a, bins, one_each(a)); }

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins, std::pair<Scalar, Scalar> range) {
    return histogram(a, bins, range, one_each(a));
}

std::pair<Array, Array> histogram(const Array& a, const Array& edges) {
    return histogram(a, edges, one_each(a));
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins, const Array& weights) {
    if (a.size() == 0) return histogram(a, bins, {0, 1}, weights);
    const Array stored = primitive::materialise(a);
    const auto [least, greatest] = evaluated_extremes("histogram", stored);
    return histogram(stored, bins, {least.item<double>(), greatest.item<double>()}, weights);
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins, std::pair<Scalar, Scalar> range,
                                  const Array& weights) {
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
        return {tally_between(a, weights, edges(slice(-1)), edges(-1), bins.value), edges};
    return {tally_between(a, weights, integer_starts(std::move(exact), a), high, bins.value), edges};
}

std::pair<Array, Array> histogram(const Array& a, const Array& edges, const Array& weights) {
    check_axes_between("histogram", edges, 1, 1);
    check_same_device("histogram", a, edges);
    check_closed("histogram", edges);
    if (edges.size() < 2) fail("histogram: there must be at least two edges, not {}", edges.size());
    if (!all(edges(slice(-1)) <= edges(slice(1, {})))) fail("histogram: the edges must ascend");
    return {tally_between(a, weights, edges(slice(-1)), edges(-1), edges.size() - 1), edges};
}

}  // namespace vgpu
