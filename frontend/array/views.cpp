#include "frontend/array/views.hpp"

namespace vgpu::frontend {
namespace {

void follow(ir::AxisMap& map, int source_axis, std::int64_t view_axis) {
    map.axis[source_axis] = static_cast<std::int8_t>(view_axis);
    map.step[source_axis] = 1;
}

AxisSet unit_axes(const Shape& shape) {
    AxisSet axes = 0;
    for (int axis = 0; axis < ir::rank_of(shape); ++axis) {
        if (shape[axis] == 1) axes |= only(axis);
    }
    return axes;
}

}  // namespace

Shape without_axes(const Shape& shape, AxisSet axes) { return only_axes(shape, static_cast<AxisSet>(~axes)); }

Shape only_axes(const Shape& shape, AxisSet axes) {
    Shape kept;
    for (int axis = 0; axis < ir::rank_of(shape); ++axis) {
        if (contains(axes, axis)) kept.push_back(shape[axis]);
    }
    return kept;
}

Shape with_unit_axes(Shape shape, AxisSet axes) {
    for (int axis = 0; axis < ir::rank_of(shape); ++axis) {
        if (contains(axes, axis)) shape[axis] = 1;
    }
    return shape;
}

Shape with_axes_last(int rank, AxisSet axes) {
    Shape order;
    for (const bool last : {false, true}) {
        for (int axis = 0; axis < rank; ++axis) {
            if (contains(axes, axis) == last) order.push_back(axis);
        }
    }
    return order;
}

Shape with_extent(Shape shape, int axis, std::int64_t extent) {
    shape[axis] = extent;
    return shape;
}

Shape followed_by(Shape shape, const Shape& more) {
    for (const std::int64_t extent : more) shape.push_back(extent);
    return shape;
}

Array broadcast(const Array& a, const Shape& shape) {
    const int added = ir::rank_of(shape) - a.ndim();
    return spread(a, shape, static_cast<AxisSet>(~primitive::every_axis(added)));
}

Array spread(const Array& a, const Shape& shape, AxisSet kept) {
    const Shape& source = shape_of(a);
    if (source == shape) return a;
    ir::AxisMap map;
    for (int axis = 0, k = 0; axis < ir::rank_of(shape); ++axis) {
        if (!contains(kept, axis)) continue;
        if (source[k] == shape[axis]) follow(map, k, axis);
        ++k;
    }
    return primitive::view(a, shape, map);
}

Array reshaped(const Array& a, const Shape& shape) {
    const Shape& source = shape_of(a);
    if (source == shape) return a;
    if (without_axes(source, unit_axes(source)) != without_axes(shape, unit_axes(shape))) {
        return primitive::restride(a, shape, ir::dense_strides(shape));
    }
    ir::AxisMap map;
    for (int k = 0, axis = 0; k < ir::rank_of(source); ++k) {
        if (source[k] == 1) continue;
        while (shape[axis] == 1) ++axis;
        follow(map, k, axis++);
    }
    return primitive::view(a, shape, map);
}

Array permuted(const Array& a, const Shape& order) {
    Shape shape;
    ir::AxisMap map;
    for (const std::int64_t k : order) {
        follow(map, static_cast<int>(k), ir::rank_of(shape));
        shape.push_back(shape_of(a)[k]);
    }
    return map == ir::AxisMap::identity(a.ndim()) ? a : primitive::view(a, shape, map);
}

ir::AxisMap along(int rank, int axis, std::int64_t start, std::int64_t step) {
    ir::AxisMap map = ir::AxisMap::identity(rank);
    map.start[axis] = start;
    map.step[axis] = step;
    if (step == 0) map.axis[axis] = 0;
    return map;
}

Array sliced(const Array& a, int axis, std::int64_t start, std::int64_t count, std::int64_t step) {
    return primitive::view(a, with_extent(shape_of(a), axis, count), along(a.ndim(), axis, start, step));
}

Array coordinates(const Shape& shape, AxisSet axes, ir::Place* place) {
    return spread(primitive::iota(only_axes(shape, axes), place), shape, axes);
}

}  // namespace vgpu::frontend
