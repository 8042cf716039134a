#include "layout.hpp"

#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"

namespace vgpu::python {

using namespace frontend;

namespace {

/// The layout as a slice of its frame, if it is one.
std::optional<ir::AxisMap> slice_of_frame(const Layout& layout) {
    const int rank = ir::rank_of(layout.frame);
    const ir::PerAxis dense = ir::dense_strides(layout.frame);
    const std::int64_t* const extents = layout.frame.begin();
    ir::AxisMap map;
    std::int64_t rest = layout.offset;
    for (int k = 0; k < rank; rest %= dense[k++]) map.start[k] = rest / dense[k];
    const auto follow = [&](int axis, int k) {
        const std::int64_t step = layout.strides[axis] / dense[k];
        const std::int64_t last = map.start[k] + step * (layout.shape[axis] - 1);
        if (map.step[k] != 0 || step * dense[k] != layout.strides[axis] || last < 0 || last >= extents[k])
            return false;
        map.axis[k] = static_cast<std::int8_t>(axis);
        map.step[k] = step;
        return true;
    };
    for (int axis = 0; axis < ir::rank_of(layout.shape); ++axis) {
        if (layout.shape[axis] == 1 || layout.strides[axis] == 0) continue;
        int k = 0;
        while (k < rank && !follow(axis, k)) ++k;
        if (k == rank) return std::nullopt;
    }
    // A slice that shrinks to one element is then like the ones before it.
    for (int axis = 0; axis < ir::rank_of(layout.shape); ++axis) {
        for (int k = 0; layout.shape[axis] == 1 && k < rank; ++k) {
            if (layout.strides[axis] == dense[k] && follow(axis, k)) break;
        }
    }
    return map;
}

bool repeats_elements(const Layout& layout) {
    for (int axis = 0; axis < ir::rank_of(layout.shape); ++axis) {
        if (layout.shape[axis] > 1 && layout.strides[axis] == 0) return true;
    }
    return false;
}

bool is_whole(const Layout& layout) {
    return layout.offset == 0 && layout.shape == layout.frame && layout.is_contiguous();
}

Array part_in(const Array& shared, Part part) {
    return part == Part::whole ? shared : part == Part::real ? pair_of(shared).re : pair_of(shared).im;
}

Array with_elements(const Layout& layout, const Array& old, const Array& values) {
    if (is_whole(layout)) return values;
    if (const auto map = slice_of_frame(layout); map && !repeats_elements(layout))
        return primitive::update(old, values, *map);
    const Array positions = primitive::restride(primitive::iota(layout.frame, place_of(old)), layout.shape,
                                                layout.strides, layout.offset);
    return primitive::scatter(old, positions, values,
                              layout.shape.size() == 1 && !repeats_elements(layout)
                                  ? primitive::Repeats::none
                                  : primitive::Repeats::last_wins);
}

}  // namespace

bool Layout::is_contiguous() const {
    std::int64_t expected = 1;
    for (int axis = ir::rank_of(shape) - 1; axis >= 0; expected *= shape[axis--]) {
        if (shape[axis] > 1 && strides[axis] != expected) return size() == 0;
    }
    return true;
}

std::optional<Layout> Layout::reshaped(const Shape& new_shape) const {
    Layout result{new_shape, ir::dense_strides(new_shape), offset, frame, part};
    if (is_contiguous()) {
        if (size() == ir::element_count(frame)) result.frame = new_shape;
        return result;
    }
    // From the last axis on, each run of axes that are evenly spaced is shared out among the new ones.
    int old_axis = ir::rank_of(shape);
    std::int64_t left = 1;
    std::int64_t stride = 1;
    for (int axis = ir::rank_of(new_shape) - 1; axis >= 0; --axis) {
        for (; left % new_shape[axis] != 0; left *= shape[old_axis]) {
            if (shape[--old_axis] == 1) continue;
            if (left == 1) stride = strides[old_axis];
            if (strides[old_axis] != stride * left) return std::nullopt;
        }
        result.strides[axis] = stride;
        stride *= new_shape[axis];
        left /= new_shape[axis];
    }
    return result;
}

Array Layout::read(const Array& shared) const {
    if (size() == 0)
        return primitive::constant(0, part == Part::whole ? type_of(shared) : ir::part_type(type_of(shared)),
                                   shape, place_of(shared));
    Array source = frontend::reshaped(part_in(shared, part), frame);
    if (is_whole(*this)) return source;
    const auto map = slice_of_frame(*this);
    return map ? primitive::view(source, shape, *map) : primitive::restride(source, shape, strides, offset);
}

Array Layout::written(const Array& shared, const Array& values) const {
    Array old = frontend::reshaped(shared, frame);
    if (size() == 0) return old;
    Array changed = with_elements(*this, part_in(old, part), values);
    if (part == Part::whole) return changed;
    return part == Part::real ? complex_of(changed, pair_of(old).im) : complex_of(pair_of(old).re, changed);
}

}  // namespace vgpu::python
