// The calls of manipulation.hpp that are views of one array.

#include <algorithm>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/manipulation.hpp"

namespace vgpu {

using namespace frontend;

namespace {

Shape natural_order(int rank) {
    Shape order;
    for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
    return order;
}

/// Repeats each block of `inner` consecutive elements, which multiplies the extent of `axis`.
Array repeat_blocks(Name name, const Array& a, std::int64_t inner, std::int64_t repeats, int axis) {
    if (repeats < 0) fail("{}: the count {} is negative", name, repeats);
    const Shape shape = with_extent(shape_of(a), axis, checked_product(name, shape_of(a)[axis], repeats));
    check_shape(name, shape);
    if (repeats == 1) return a;
    if (a.size() == 0) return reshaped(a, shape);
    const std::int64_t outer = a.size() / inner;
    return reshaped(spread(reshaped(a, {outer, inner}), {outer, repeats, inner}, only(0) | only(2)), shape);
}

}  // namespace

Array reshape(const Array& a, const Shape& shape) {
    return reshaped(a, shape_to_hold("reshape", shape_of(a), shape));
}
Array ravel(const Array& a) { return reshaped(a, {a.size()}); }
Array flatten(const Array& a) { return ravel(a); }

Array squeeze(const Array& a, const detail::Axes& axes) {
    const Shape& shape = shape_of(a);
    const AxisSet asked = checked_axes("squeeze", axes, shape);
    Shape kept;
    for (int axis = 0; axis < a.ndim(); ++axis) {
        if (contains(asked, axis) && shape[axis] == 1) continue;
        if (contains(asked, axis) && !axes.all)
            fail("squeeze: cannot remove axis {} of the shape {}: its extent is not 1", axis,
                 to_string(shape));
        kept.push_back(shape[axis]);
    }
    return reshaped(a, kept);
}

Array expand_dims(const Array& a, const detail::Axes& axes) {
    check_rank("expand_dims", a.ndim() + axes.list.size());
    Shape shape = shape_of(a);
    for (std::size_t k = 0; k < axes.list.size(); ++k) shape.push_back(1);
    const AxisSet added = checked_axes("expand_dims", axes, shape);
    for (int axis = 0, k = 0; axis < ir::rank_of(shape); ++axis)
        shape[axis] = contains(added, axis) ? 1 : shape_of(a)[k++];
    return reshaped(a, shape);
}

Array broadcast_to(const Operand& a, const Shape& shape) {
    check_shape("broadcast_to", shape);
    const Array source = to_array("broadcast_to", a, common_type(a));
    if (!broadcasts_to(shape_of(source), shape)) {
        fail("broadcast_to: cannot broadcast {} to {}", to_string(shape_of(source)), to_string(shape));
    }
    return broadcast(source, shape);
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
    return broadcast_together("broadcast_shapes", a, b);
}

Array transpose(const Array& a, const detail::Axes& order) {
    const Shape& shape = shape_of(a);
    if (checked_axes("transpose", order, shape) != primitive::every_axis(a.ndim())) {
        fail("transpose: the order {} must list each axis of the shape {}", to_string(order.list),
             to_string(shape));
    }
    Shape sources;
    for (int axis = 0; axis < a.ndim(); ++axis) {
        sources.push_back(checked_axis("transpose", order.all ? -1 - axis : order.list[axis], shape));
    }
    return permuted(a, sources);
}

Array swapaxes(const Array& a, AnyInteger first, AnyInteger second) {
    Shape order = natural_order(a.ndim());
    std::swap(order[checked_axis("swapaxes", first, shape_of(a))],
              order[checked_axis("swapaxes", second, shape_of(a))]);
    return permuted(a, order);
}

Array moveaxis(const Array& a, AnyInteger source, AnyInteger destination) {
    int from = checked_axis("moveaxis", source, shape_of(a));
    const int to = checked_axis("moveaxis", destination, shape_of(a));
    Shape order = natural_order(a.ndim());
    for (const int step = from < to ? 1 : -1; from != to; from += step)
        std::swap(order[from], order[from + step]);
    return permuted(a, order);
}

Array flip(const Array& a, const detail::Axes& axes) {
    const Shape& shape = shape_of(a);
    const AxisSet flipped = checked_axes("flip", axes, shape);
    ir::AxisMap map = ir::AxisMap::identity(a.ndim());
    for (int axis = 0; axis < a.ndim(); ++axis) {
        if (!contains(flipped, axis) || shape[axis] < 2) continue;
        map.start[axis] = shape[axis] - 1;
        map.step[axis] = -1;
    }
    return primitive::view(a, shape, map);
}

std::vector<Array> detail::split_evenly(const Array& a, AnyInteger parts, AnyInteger axis) {
    const int cut = checked_axis("split", axis, shape_of(a));
    const std::int64_t extent = shape_of(a)[cut];
    if (parts.value < 1 || extent % parts.value != 0) {
        fail("split: cannot cut axis {} of the shape {} into {} equal parts", cut, to_string(shape_of(a)),
             parts.value);
    }
    const std::int64_t length = extent / parts.value;
    std::vector<Array> pieces;
    for (std::int64_t k = 0; k < parts.value; ++k) pieces.push_back(sliced(a, cut, k * length, length));
    return pieces;
}

std::vector<Array> split(const Array& a, const std::vector<AnyInteger>& cuts, AnyInteger axis) {
    std::vector<Subscript> subscripts(checked_axis("split", axis, shape_of(a)) + 1, slice());
    std::vector<Array> pieces;
    detail::Bound start;
    for (std::size_t k = 0; k <= cuts.size(); ++k) {
        const detail::Bound stop = k < cuts.size() ? cuts[k].value : detail::Bound();
        subscripts.back() = slice(std::exchange(start, stop), stop);
        pieces.push_back(a(subscripts));
    }
    return pieces;
}

Array tile(const Array& a, const Shape& repeats) {
    Shape shape;
    for (int axis = a.ndim(); axis < ir::rank_of(repeats); ++axis) shape.push_back(1);
    for (const std::int64_t extent : shape_of(a)) shape.push_back(extent);
    Array result = reshaped(a, shape);
    for (int k = -1; k >= -ir::rank_of(repeats); --k) {
        const int axis = result.ndim() + k;
        const std::int64_t block = ir::dense_strides(shape_of(result))[axis] * shape[axis];
        rebind(result, repeat_blocks("tile", result, block, repeats[k], axis));
    }
    return result;
}

Array repeat(const Array& a, AnyInteger repeats) { return repeat(ravel(a), repeats, 0); }

Array repeat(const Array& a, AnyInteger repeats, AnyInteger axis) {
    const int longer = checked_axis("repeat", axis, shape_of(a));
    return repeat_blocks("repeat", a, ir::dense_strides(shape_of(a))[longer], repeats.value, longer);
}

Array sliding_window_view(const Array& a, const Shape& window) {
    constexpr Name name = "sliding_window_view";
    check_axes_between(name, a, ir::rank_of(window));
    check_rank(name, a.ndim() + window.size());
    Shape shape = shape_of(a);
    ir::PerAxis strides = ir::dense_strides(shape);
    for (int k = 0; k < ir::rank_of(window); ++k) {
        const int axis = a.ndim() - ir::rank_of(window) + k;
        if (window[k] < 0 || window[k] > shape[axis]) {
            fail("{}: the window {} does not fit in the shape {}", name, to_string(window),
                 to_string(shape_of(a)));
        }
        shape[axis] -= window[k] - 1;
        strides[shape.size()] = strides[axis];
        shape.push_back(window[k]);
    }
    check_shape(name, shape);
    return primitive::restride(a, shape, strides);
}

Array diagonal(const Array& a, AnyInteger k, AnyInteger row_axis, AnyInteger column_axis) {
    check_axes_between("diagonal", a, 2);
    const Shape& source = shape_of(a);
    const AxisSet plane = checked_axes("diagonal", {row_axis, column_axis}, source);
    const int rows = checked_axis("diagonal", row_axis, source);
    const int columns = checked_axis("diagonal", column_axis, source);
    const std::int64_t offset = std::clamp(k.value, -source[rows], source[columns]);
    const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
    const std::int64_t first_column = std::max<std::int64_t>(offset, 0);

    const ir::PerAxis dense = ir::dense_strides(source);
    ir::PerAxis strides{};
    Shape shape;
    const auto add_axis = [&](std::int64_t extent, std::int64_t stride) {
        strides[shape.size()] = stride;
        shape.push_back(extent);
    };
    for (int axis = 0; axis < a.ndim(); ++axis) {
        if (!contains(plane, axis)) add_axis(source[axis], dense[axis]);
    }
    add_axis(std::min(source[rows] - first_row, source[columns] - first_column),
             dense[rows] + dense[columns]);
    return primitive::restride(a, shape, strides, first_row * dense[rows] + first_column * dense[columns]);
}

}  // namespace vgpu
