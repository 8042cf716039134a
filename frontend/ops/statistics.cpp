#include "vgpu/statistics.hpp"

#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/ops/mixed.hpp"
#include "frontend/ops/reducing.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu {

using namespace frontend;
using detail::KeepDims;
using detail::Over;

namespace {

/// Where some quantiles lie among the sorted elements: a vector of whole places, and one of fractions.
struct Ranks {
    Array below;
    Array fraction;
    Shape shape;
};

/// The host has the digits to place a quantile among any number of elements.
Ranks known_ranks(const Reducing& over, const Array& a, std::vector<double> q, const Shape& shape,
                  double whole) {
    std::vector<std::int32_t> below;
    for (double& each : q) {
        if (!(each >= 0 && each <= whole))
            fail("{}: q is {}, but must be from 0 to {}", over.name(), each, whole);
        const double place = each / whole * static_cast<double>(over.count() - 1);
        each = place - below.emplace_back(static_cast<std::int32_t>(place));
    }
    const DType type = working_type(type_of(a));
    if (shape.empty())
        return {primitive::constant(below[0], int32, {1}, place_of(a)),
                primitive::constant(q[0], type, {1}, place_of(a)), shape};
    return {upload(device_of(a), below.size(), int32, std::as_bytes(std::span(below))), uploaded(q, type, a),
            shape};
}

Ranks ranks_of(const Reducing& over, const Array& a, const Operand& q, double whole) {
    if (ir::is_complex(common_type(q))) fail_on_complex(over.name());
    const Array* const shares = Access::array(q);
    if (shares == nullptr) return known_ranks(over, a, {Access::scalar(q).real}, {}, whole);
    check_same_device(over.name(), a, *shares);
    if (node_of(*shares).open_loop == 0 && !Tape::any_has(*shares))
        return known_ranks(over, a, shares->to_vector<double>(), shape_of(*shares), whole);
    const Array place = ravel(*shares).astype(working_type(common_type(a, q))) / whole * (over.count() - 1);
    const Array is_valid = (ravel(*shares) >= 0) & (ravel(*shares) <= whole);
    return {floor(place).astype(int32),
            where(is_valid, place - floor(place), NAN).astype(working_type(type_of(a))), shape_of(*shares)};
}

Array quantiles(const Reducing& over, const Array& a, const Ranks& ranks) {
    check_real(over.name(), a);
    const std::int64_t count = over.count();
    const Array lines =
        sort(reshaped(permuted(a, with_axes_last(a.ndim(), over.axes())), {a.size() / count, count}));
    const auto at = [&](const Array& places) {
        return transpose(take(lines, clip(places, 0, count - 1), 1));
    };
    const Array low = at(ranks.below);
    const Array high = at(ranks.below + 1);
    const DType type = working_type(type_of(a));
    const Array t = expand_dims(ranks.fraction, 1);
    const Array gap = difference_as(over.name(), type, high, low);
    const Array between = where(t < 0.5, sum_as(over.name(), type, low, gap * t),
                                difference_as(over.name(), type, high, gap * (1 - t)));
    const Array last = lines(ellipsis, -1).astype(type);
    const Shape each = shape_of(over.result(reshaped(last, without_axes(shape_of(a), over.axes()))));
    check_rank(over.name(), ranks.shape.size() + each.size());
    return reshaped(where(isnan(last), last, between).astype(real_type(type_of(a))),
                    followed_by(ranks.shape, each));
}

Array variables_of(Name name, const Array& a, bool rowvar) {
    check_axes_between(name, a, 0, 2);
    const Array rows = a.ndim() < 2 ? reshaped(a, {1, a.size()}) : rowvar ? a : transpose(a);
    // A first sample takes the digits that large integers have in common.
    return loses_digits(rows, working_type(type_of(a))) && a.size() > 0
               ? difference_as(name, working_type(type_of(a)), rows, rows(slice(), slice(1)))
               : rows;
}

Array variables_of(Name name, const Array& a, const Array& y, bool rowvar) {
    check_same_device(name, a, y);
    const Array first = variables_of(name, a, rowvar);
    const Array second = variables_of(name, y, rowvar);
    if (shape_of(first)[1] != shape_of(second)[1])
        fail("{}: the variables of {} and {} must have equally many samples", name, to_string(shape_of(a)),
             to_string(shape_of(y)));
    return concatenate({first, second});
}

Array covariances(const Array& variables, std::int64_t correction) {
    const Array x = variables.astype(working_type(type_of(variables)));
    const Array deviations = x - mean(x, 1, keepdims);
    const double divisor = static_cast<double>(shape_of(x)[1]) - static_cast<double>(correction);
    return matmul(deviations, conj(transpose(deviations))) / std::max(divisor, 0.0);
}

Array correlations(const Array& variables) {
    const Array c = covariances(variables, 1);
    const Array deviations = sqrt(real(diagonal(c)));
    // Rounding may go beyond 1.
    return in_parts(c / expand_dims(deviations, 1) / deviations,
                    [](const Array& part) { return where(abs(part) > 1, sign(part), part); });
}

}  // namespace

Array average(const Array& a, const Over& axes, KeepDims keep) {
    checked_axes("average", axes, shape_of(a));
    return mean(a, axes, keep);
}

Array average(const Array& a, const Array& weights, const Over& axes, KeepDims keep) {
    const Reducing over("average", a, axes, keep);
    check_same_device("average", a, weights);
    const DType type = real_type(common_type(a, weights));
    Array spread_weights = weights.astype(working_type(type));
    if (shape_of(weights) != shape_of(a)) {
        Shape along_axes;
        ir::AxisMap map = ir::AxisMap::identity(weights.ndim());
        for (const std::int64_t axis : axes.list) {
            map.axis[along_axes.size()] =
                static_cast<std::int8_t>(checked_axis("average", axis, shape_of(a)));
            along_axes.push_back(shape_of(a)[axis]);
        }
        if (axes.all || shape_of(weights) != along_axes)
            fail("average: the weights' shape {} is neither the array's shape {} nor that of the given axes",
                 to_string(shape_of(weights)), to_string(shape_of(a)));
        rebind(spread_weights, primitive::view(spread_weights, shape_of(a), map));
    }
    return over.result((over(Op::add, a * spread_weights) / over(Op::add, spread_weights)).astype(type));
}

#define VGPU_QUANTILE(name, whole)                                                                 \
    Array name(const Array& a, const Operand& q, const Over& axes, KeepDims keep) {                \
        const Reducing over(#name, a, axes, keep);                                                 \
        return quantiles(over, a, ranks_of(over.of_something(), a, q, whole));                     \
    }                                                                                              \
    Array name(const Array& a, std::initializer_list<double> q, const Over& axes, KeepDims keep) { \
        const Reducing over(#name, a, axes, keep);                                                 \
        return quantiles(over, a, known_ranks(over.of_something(), a, q, {q.size()}, whole));      \
    }

VGPU_QUANTILE(quantile, 1)
VGPU_QUANTILE(percentile, 100)
#undef VGPU_QUANTILE

Array cov(const Array& a, bool rowvar, ddof correction) {
    return squeeze(covariances(variables_of("cov", a, rowvar), correction.value));
}

Array cov(const Array& a, const Array& y, bool rowvar, ddof correction) {
    return covariances(variables_of("cov", a, y, rowvar), correction.value);
}

Array corrcoef(const Array& a, bool rowvar) {
    return squeeze(correlations(variables_of("corrcoef", a, rowvar)));
}
Array corrcoef(const Array& a, const Array& y, bool rowvar) {
    return correlations(variables_of("corrcoef", a, y, rowvar));
}

}  // namespace vgpu
