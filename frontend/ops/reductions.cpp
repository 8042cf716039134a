#include "vgpu/reductions.hpp"

#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/indexing/masked.hpp"
#include "frontend/ops/mixed.hpp"
#include "frontend/ops/order.hpp"
#include "frontend/ops/reducing.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu {

using namespace frontend;
using detail::KeepDims;
using detail::Over;

namespace {

Array in_sum_type(const Array& a, std::int64_t count) {
    const DType type = type_of(a);
    return a.astype(type == bool_           ? index_type(count)
                    : ir::is_signed(type)   ? int64
                    : ir::is_unsigned(type) ? uint64
                                            : type);
}

Array in_working_type(const Array& a) { return a.astype(working_type(type_of(a))); }

Array total(const Reducing& over, Op combine, const Array& a) {
    return over.result(over(combine, in_sum_type(a, over.count())));
}

Array extreme(const Reducing& over, Op combine, const Array& a) {
    return over.result(over.of_something()(combine, a));
}

Array real_result(const Reducing& over, const Array& reduced, const Array& a) {
    const DType type = real_type(type_of(a));
    return over.result(reduced.astype(is_complex(reduced) ? type : ir::part_type(type)));
}

/// Large integers of both signs may cancel, so they are summed exactly.
Array real_total(const Reducing& over, const Array& a) {
    return type_of(a) == int32 ? over(Op::add, a.astype(int64)).astype(float32)
                               : over(Op::add, in_working_type(a));
}

/// `a` in its working type, less a constant along the reduced axes if that saves digits.
Array shifted_near_zero(const Reducing& over, const Array& a) {
    const DType type = working_type(type_of(a));
    if (!loses_digits(a, type) || a.size() == 0) return a.astype(type);
    ir::AxisMap first = ir::AxisMap::identity(a.ndim());
    for (int axis = 0; axis < a.ndim(); ++axis) first.step[axis] = contains(over.axes(), axis) ? 0 : 1;
    return difference_as(over.name(), type, a, primitive::view(a, shape_of(a), first));
}

Array variance(const Reducing& over, const Array& a, std::int64_t correction) {
    const Array x = shifted_near_zero(over, a);
    const Array deviation = x - over.back(over(Op::add, x) / over.count());
    const double divisor = static_cast<double>(over.count()) - static_cast<double>(correction);
    return over(Op::add, squared_length(deviation)) / std::max(divisor, 0.0);
}

Array position_of_greatest(const Reducing& over, const Array& keys) {
    const Array places = primitive::iota(only_axes(shape_of(keys), over.axes()), place_of(keys));
    const auto at_each_key = [&](const Array& a) { return spread(a, shape_of(keys), over.axes()); };
    // Clipping changes nothing, but lets the result serve as an index without a check.
    const auto result = [&](const Array& found) { return over.result(clip(found, 0, over.count() - 1)); };
    if (type_of(keys) == uint32 && type_of(places) == int32) {
        // One pass: among equal keys, the first has the greatest inverted position.
        const Array packed =
            (keys.astype(uint64) << 32) | at_each_key((~places.astype(uint32)).astype(uint64));
        return result((~over(Op::maximum, packed).astype(uint32)).astype(int32));
    }
    const Array stored = primitive::materialise(keys);
    return result(over(Op::minimum, where(stored == over.back(over(Op::maximum, stored)), at_each_key(places),
                                          over.count())));
}

Array position_of_extreme(const Reducing& over, Op extreme, const Array& a) {
    over.of_something();
    const Array reals = is_complex(a) ? tie_breakers(a, extreme, over.axes()) : a;
    return position_of_greatest(over, extreme == Op::maximum ? order_keys(reals) : reverse_order_keys(reals));
}

Array without_nan(const Array& a, double substitute) {
    return ir::is_inexact(type_of(a)) ? where(isnan(a), substitute, a) : a;
}

Array extreme_without_nan(const Reducing& over, Op combine, const Array& a) {
    Array found = extreme(over, combine, without_nan(a, combine == Op::maximum ? -HUGE_VAL : HUGE_VAL));
    return ir::is_inexact(type_of(a)) ? where(over.result(over(Op::minimum, isnan(a))), std::nan(""), found)
                                      : found;
}

/// A total of all that a mask selects needs neither their number nor their positions.
std::optional<UncountedSelection> wholly_reduced_selection(const Array& a, const Over& axes, KeepDims keep) {
    return axes.all && keep == KeepDims::no && axes.keep == KeepDims::no ? in_their_places(a) : std::nullopt;
}

Array running(Name name, Op combine, const Array& a, AnyInteger given_axis) {
    const int axis = checked_axis(name, given_axis, shape_of(a));
    const bool is_extreme = combine == Op::maximum || combine == Op::minimum;
    return primitive::scan(is_extreme ? a : in_sum_type(a, shape_of(a)[axis]), combine, axis);
}

}  // namespace

Array sum(const Array& a, const Over& axes, KeepDims keep) {
    if (const auto selected = wholly_reduced_selection(a, axes, keep)) return sum(selected->among_zeros);
    return total({"sum", a, axes, keep}, Op::add, a);
}
Array prod(const Array& a, const Over& axes, KeepDims keep) {
    return total({"prod", a, axes, keep}, Op::multiply, a);
}
Array max(const Array& a, const Over& axes, KeepDims keep) {
    return extreme({"max", a, axes, keep}, Op::maximum, a);
}
Array min(const Array& a, const Over& axes, KeepDims keep) {
    return extreme({"min", a, axes, keep}, Op::minimum, a);
}

Array ptp(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("ptp", a, axes, keep);
    return extreme(over, Op::maximum, a) - extreme(over, Op::minimum, a);
}

Array mean(const Array& a, const Over& axes, KeepDims keep) {
    if (const auto selected = wholly_reduced_selection(a, axes, keep)) {
        const Reducing over("mean", selected->mask, axes, keep);
        const Array terms = real_total(over, selected->among_zeros);
        return real_result(over, terms / total(over, Op::add, selected->mask).astype(type_of(terms)), a);
    }
    const Reducing over("mean", a, axes, keep);
    return real_result(over, real_total(over, a) / over.count(), a);
}

Array var(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("var", a, axes, keep);
    return real_result(over, variance(over, a, 0), a);
}

Array var(const Array& a, const detail::Axes& axes, ddof correction, KeepDims keep) {
    const Reducing over("var", a, axes, keep);
    return real_result(over, variance(over, a, correction.value), a);
}

Array stddev(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("stddev", a, axes, keep);
    return real_result(over, sqrt(variance(over, a, 0)), a);
}

Array stddev(const Array& a, const detail::Axes& axes, ddof correction, KeepDims keep) {
    const Reducing over("stddev", a, axes, keep);
    return real_result(over, sqrt(variance(over, a, correction.value)), a);
}

Array median(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("median", a, axes, keep);
    const std::int64_t count = over.of_something().count();
    const Array lines =
        sort(reshaped(permuted(a, with_axes_last(a.ndim(), over.axes())), {a.size() / count, count}));
    const DType type = working_type(type_of(a));
    const Array last = lines(ellipsis, -1).astype(type);
    const Array upper = lines(ellipsis, count / 2);
    const Array middle = count % 2 == 1 ? upper.astype(type)
                                        : sum_as("median", type, lines(ellipsis, count / 2 - 1), upper) / 2;
    return real_result(over,
                       reshaped(where(isnan(last), last, middle), without_axes(shape_of(a), over.axes())), a);
}

Array argmax(const Array& a, const Over& axes, KeepDims keep) {
    return position_of_extreme({"argmax", a, axes, keep}, Op::maximum, a);
}

Array argmin(const Array& a, const Over& axes, KeepDims keep) {
    return position_of_extreme({"argmin", a, axes, keep}, Op::minimum, a);
}

Array any(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("any", a, axes, keep);
    return over.result(over(Op::maximum, a.astype(bool_)));
}

Array all(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("all", a, axes, keep);
    return over.result(over(Op::minimum, a.astype(bool_)));
}

Array count_nonzero(const Array& a, const Over& axes, KeepDims keep) {
    return total({"count_nonzero", a, axes, keep}, Op::add, a.astype(bool_));
}

Array nansum(const Array& a, const Over& axes, KeepDims keep) {
    return total({"nansum", a, axes, keep}, Op::add, without_nan(a, 0));
}

Array nanmean(const Array& a, const Over& axes, KeepDims keep) {
    const Reducing over("nanmean", a, axes, keep);
    const Array present = over(Op::add, in_sum_type(!isnan(a), over.count()));
    return real_result(over, real_total(over, without_nan(a, 0)) / present, a);
}

Array nanmax(const Array& a, const Over& axes, KeepDims keep) {
    return extreme_without_nan({"nanmax", a, axes, keep}, Op::maximum, a);
}
Array nanmin(const Array& a, const Over& axes, KeepDims keep) {
    return extreme_without_nan({"nanmin", a, axes, keep}, Op::minimum, a);
}

Array cumsum(const Array& a) { return cumsum(ravel(a), 0); }
Array cumsum(const Array& a, AnyInteger axis) { return running("cumsum", Op::add, a, axis); }
Array cumprod(const Array& a) { return cumprod(ravel(a), 0); }
Array cumprod(const Array& a, AnyInteger axis) { return running("cumprod", Op::multiply, a, axis); }
Array cummax(const Array& a) { return cummax(ravel(a), 0); }
Array cummax(const Array& a, AnyInteger axis) { return running("cummax", Op::maximum, a, axis); }
Array cummin(const Array& a) { return cummin(ravel(a), 0); }
Array cummin(const Array& a, AnyInteger axis) { return running("cummin", Op::minimum, a, axis); }

}  // namespace vgpu
