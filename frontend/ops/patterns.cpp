#include "vgpu/patterns.hpp"

#include <cmath>
#include <functional>

#include "frontend/array/promotion.hpp"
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

Array flatnonzero(const Array& a) {
    check_closed("nonzero", a);
    Array positions = primitive::iota({a.size()}, place_of(a));
    if (a.size() == 0) return positions;
    runtime::Device& device = device_of(a);
    if (const auto lock = device.lock_graph(); node_of(a).nonzero) return Access::wrap(node_of(a).nonzero);
    const Array flags = primitive::materialise(ravel(a).astype(bool_));
    const Array counts = cumsum(flags);
    const Array slots =
        primitive::constant(0, type_of(positions), {counts(-1).item<std::int64_t>()}, place_of(a));
    Array found = primitive::scatter(slots, where(flags, counts - 1, -1), positions, Repeats::none);
    device.evaluate(std::array{share(found)});  // Or the positions would keep the mask alive.
    const auto lock = device.lock_graph();
    if (!node_of(a).nonzero) node_of(a).nonzero = share(found);
    return found;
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

}  // namespace vgpu
