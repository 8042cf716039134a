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

std::vector<Array> coordinates_of(const Array& positions, const Shape& shape) {
    if (shape.size() == 1) return {positions};
    const ir::PerAxis strides = ir::dense_strides(shape);
    std::vector<Array> axes;
    axes.reserve(shape.size());
    for (int axis = 0; axis < ir::rank_of(shape); ++axis)
        axes.push_back(floor_divide(positions, strides[axis]) % shape[axis]);
    return axes;
}

}  // namespace

Array argsort(const Array& a, AnyInteger axis) {
    return sorted_along("argsort", primitive::argsort, a, axis);
}

Array sort(const Array& a, AnyInteger axis) { return sorted_along("sort", primitive::sort, a, axis); }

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
    return coordinates_of(flatnonzero(a), shape_of(a));
}

Array argwhere(const Array& a) {
    return a.ndim() == 0 ? argwhere(ravel(a))(slice(), slice(0)) : stack(nonzero(a), 1);
}

std::vector<Array> unravel_index(const Operand& positions, const Shape& shape) {
    constexpr Name name = "unravel_index";
    check_shape(name, shape);
    const std::int64_t count = ir::element_count(shape);
    if (const Scalar& number = Access::scalar(positions);
        Access::array(positions) == nullptr && (number.real < 0 || number.real >= static_cast<double>(count)))
        fail("{}: {} is out of range for the shape {}", name, number.real, to_string(shape));
    return coordinates_of(checked_indices(name, to_array(name, positions, common_type(positions)), {count}, 0,
                                          Negatives::refused),
                          shape);
}

Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape) {
    constexpr Name name = "ravel_multi_index";
    check_shape(name, shape);
    if (coordinates.empty() || coordinates.size() != shape.size())
        fail("{}: {} coordinates do not suit the shape {}", name, coordinates.size(), to_string(shape));
    Array positions = checked_indices(name, coordinates[0], shape, 0, Negatives::refused);
    for (int axis = 1; axis < ir::rank_of(shape); ++axis)
        rebind(positions, apply(name, Op::add,
                                {positions * shape[axis],
                                 checked_indices(name, coordinates[axis], shape, axis, Negatives::refused)}));
    return positions;
}

Array digitize(const Operand& values, const Array& edges, bool right) {
    constexpr Name name = "digitize";
    check_axes_between(name, edges, 1, 1);
    if (ir::is_complex(common_type(values, edges))) fail_on_complex(name);
    const Side side = right ? Side::left : Side::right;
    if (edges.size() < 2) return searchsorted(edges, values, side);
    const Array descends = edges(0) > edges(-1);
    const Array ascending = where(descends, flip(edges), edges);
    if (node_of(edges).open_loop == 0 && any(ascending(slice(-1)) > ascending(slice(1, {}))))
        fail("{}: the edges must ascend or descend", name);
    const Array places = searchsorted(ascending, values, side);
    return where(descends, edges.size() - places, places);
}

Array repeat(const Array& a, const Array& counts) { return repeat(ravel(a), counts, 0); }

Array repeat(const Array& a, const Array& counts, AnyInteger given_axis) {
    constexpr Name name = "repeat";
    const int axis = checked_axis(name, given_axis, shape_of(a));
    const std::int64_t n = shape_of(a)[axis];
    check_same_device(name, a, counts);
    check_closed(name, counts);
    if (ir::is_inexact(type_of(counts)))
        fail("{}: the counts must be integers, but their type is {}", name, to_string(type_of(counts)));
    if (!broadcasts_to(shape_of(counts), {n}))
        fail("{}: cannot broadcast the counts {} to axis {} of the shape {}", name,
             to_string(shape_of(counts)), axis, to_string(shape_of(a)));
    if (n == 0) return a;
    const Array ends = cumsum(broadcast(counts, {n}).astype(int64));
    const Array extremes = stack({min(counts).astype(int64), max(counts).astype(int64), ends(-1)});
    const std::vector<std::int64_t> known = extremes.to_vector<std::int64_t>();
    if (known[0] < 0) fail("{}: the count {} is negative", name, known[0]);
    checked_product(name, known[1], n);
    check_shape(name, with_extent(shape_of(a), axis, known[2]));
    const Array places = primitive::iota({known[2]}, place_of(a));
    return take(a, clip(searchsorted(ends.astype(type_of(places)), places, Side::right), 0, n - 1), axis);
}

}  // namespace vgpu
