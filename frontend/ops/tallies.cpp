// The calls of patterns.hpp that add terms up in bins.

#include <cmath>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/assignment.hpp"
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
    check_real(name, a);
    std::pair extremes{min(a), max(a)};
    eval(extremes.first, extremes.second);
    return extremes;
}

/// The bins of a histogram along one axis.
struct Binning {
    std::int64_t count() const { return edges.size() - 1; }

    Array bins;  ///< Of each element, or -1.
    Array edges;
};

/// The last bin ends at `last`, and includes it.
Array bins_between(const Array& a, const Array& starts, const Operand& last) {
    return where(a <= last, searchsorted(starts, a, Side::right) - 1, -1);
}

/// The least integer in each bin, as far as the type of `a` has one.
Array integer_starts(std::vector<double> edges, const Array& a) {
    edges.pop_back();
    for (double& edge : edges) edge = std::ceil(edge);
    const DType type = type_of(a) == uint32 ? uint32 : int32;
    std::erase_if(edges, [&](double edge) { return edge > 0 && !fits(edge, type); });
    return uploaded(edges, type, a);
}

Binning even_binning(Name name, const Array& a, std::int64_t bins, const detail::Range& range) {
    check_real(name, a);
    if (bins < 1) fail("{}: there must be at least one bin, not {}", name, bins);
    const double first = range.first.real;
    const double last = range.second.real;
    if (!std::isfinite(first) || !std::isfinite(last) || first > last)
        fail("{}: the range from {} to {} must be finite and ascend", name, first, last);
    const double widening = first == last ? 0.5 : 0;
    const double low = first - widening;
    const double high = last + widening;
    check_shape(name, {checked_sum(name, bins, 1)});
    const double width = (high - low) / static_cast<double>(bins);
    std::vector<double> exact;
    for (std::int64_t k = 0; k < bins; ++k) exact.push_back(low + static_cast<double>(k) * width);
    exact.push_back(high);
    const Array edges = uploaded(exact, real_type(type_of(a)), a);
    if (ir::is_float(type_of(a)) || type_of(edges) == float64)
        return {bins_between(a, edges(slice(-1)), edges(-1)), edges};
    return {bins_between(a, integer_starts(std::move(exact), a), high), edges};
}

Binning even_binning(Name name, const Array& a, std::int64_t bins) {
    if (a.size() == 0) return even_binning(name, a, bins, {0, 1});
    const Array stored = primitive::materialise(a);
    const auto [least, greatest] = evaluated_extremes(name, stored);
    return even_binning(name, stored, bins, {least.item<double>(), greatest.item<double>()});
}

Binning binning_between(Name name, const Array& a, const Array& edges) {
    check_real(name, a);
    check_axes_between(name, edges, 1, 1);
    check_same_device(name, a, edges);
    check_closed(name, edges);
    if (edges.size() < 2) fail("{}: there must be at least two edges, not {}", name, edges.size());
    if (!all(edges(slice(-1)) <= edges(slice(1, {})))) fail("{}: the edges must ascend", name);
    return {bins_between(a, edges(slice(-1)), edges(-1)), edges};
}

std::pair<Array, Array> histogram_of(const Binning& binning, const Array& weights) {
    return {tally(binning.bins, checked_weights("histogram", binning.bins, weights), binning.count()),
            binning.edges};
}

constexpr Name plane_name = "histogram2d";

Histogram2d histogram_of(const Binning& x, const Binning& y, const std::optional<Array>& weights) {
    check_same_device(plane_name, x.bins, y.bins);
    if (shape_of(x.bins) != shape_of(y.bins))
        fail("{}: the shapes {} and {} differ", plane_name, to_string(shape_of(x.bins)),
             to_string(shape_of(y.bins)));
    const Shape shape{x.count(), y.count()};
    check_shape(plane_name, shape);
    const Array bins =
        where(y.bins < 0, -1, x.bins.astype(index_type(ir::element_count(shape))) * y.count() + y.bins);
    return {reshaped(tally(bins, checked_weights(plane_name, bins, weights ? *weights : one_each(bins)),
                           ir::element_count(shape)),
                     shape),
            x.edges, y.edges};
}

Shape checked_bins(const Shape& bins) {
    if (bins.empty() || bins.size() > 2)
        fail("{}: takes one or two numbers of bins, not {}", plane_name, to_string(bins));
    return bins;
}

}  // namespace

Array frontend::scatter_add_at(const Array& a, std::span<const Subscript> subscripts, const Operand& values) {
    const auto [positions, distinct] =
        has_arrays(subscripts)
            ? select_positions("scatter_add", a, subscripts)
            : Positions{select_view(primitive::iota(shape_of(a), place_of(a)), subscripts), true};
    if (ir::is_float(common_type(values)) && !ir::is_inexact(type_of(a))) {
        fail("scatter_add: cannot add floats to an array of type {}: use astype", to_string(type_of(a)));
    }
    const Array terms = fitted("scatter_add", values, type_of(a), shape_of(positions), a);
    return distinct ? primitive::scatter(a, positions, primitive::gather(a, positions) + terms, Repeats::none)
                    : primitive::scatter(a, positions, terms, Repeats::add_up);
}

Array scatter_add(const Array& a, const Array& indices, const Operand& values) {
    return scatter_add_at(a, std::array{Subscript(indices)}, values);
}

Array scatter_add(const Array& a, std::initializer_list<Subscript> subscripts, const Operand& values) {
    return scatter_add_at(a, subscripts, values);
}

Array scatter_add(const Array& a, const std::vector<Array>& indices, const Operand& values) {
    return scatter_add_at(a, std::vector<Subscript>(indices.begin(), indices.end()), values);
}

Array bincount(const Array& a, AnyInteger minlength) { return bincount(a, one_each(a), minlength); }

Array bincount(const Array& a, const Array& weights, AnyInteger minlength) {
    check_axes_between("bincount", a, 1, 1);
    if (ir::is_inexact(type_of(a)))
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
    return histogram_of(even_binning("histogram", a, bins.value), weights);
}

std::pair<Array, Array> histogram(const Array& a, AnyInteger bins, std::pair<Scalar, Scalar> range,
                                  const Array& weights) {
    return histogram_of(even_binning("histogram", a, bins.value, range), weights);
}

std::pair<Array, Array> histogram(const Array& a, const Array& edges, const Array& weights) {
    return histogram_of(binning_between("histogram", a, edges), weights);
}

Histogram2d histogram2d(const Array& x, const Array& y, const Shape& bins,
                        const std::optional<Array>& weights) {
    return histogram_of(even_binning(plane_name, x, checked_bins(bins)[0]),
                        even_binning(plane_name, y, checked_bins(bins)[-1]), weights);
}

Histogram2d histogram2d(const Array& x, const Array& y, const Shape& bins, const detail::Range& x_range,
                        const detail::Range& y_range, const std::optional<Array>& weights) {
    return histogram_of(even_binning(plane_name, x, checked_bins(bins)[0], x_range),
                        even_binning(plane_name, y, checked_bins(bins)[-1], y_range), weights);
}

Histogram2d histogram2d(const Array& x, const Array& y, const Array& x_edges, const Array& y_edges,
                        const std::optional<Array>& weights) {
    return histogram_of(binning_between(plane_name, x, x_edges), binning_between(plane_name, y, y_edges),
                        weights);
}

}  // namespace vgpu
