// Slices whose start is an array, so that the host need not know it.

#include "frontend/array/views.hpp"
#include "frontend/indexing/indices.hpp"
#include "frontend/indexing/sliding.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The row-major position in `a` of each element of the window.
Array window_positions(Name name, const Array& a, const Operand& start, std::int64_t length, int axis) {
    const Shape& shape = shape_of(a);
    if (length < 0 || length > shape[axis])
        fail("{}: a window of length {} does not fit axis {} of the shape {}", name, length, axis,
             to_string(shape));
    const Array* given = Access::array(start);
    if (given != nullptr) check_same_device(name, a, *given);
    if (given != nullptr ? given->ndim() != 0 || !ir::is_integer(type_of(*given))
                         : Access::scalar(start).kind != Scalar::Kind::integer)
        fail("{}: the start must be an integer or a 0-d array of one", name);

    if (SlidingSlice sliding(a); given != nullptr && length > 0 && sliding.add_start(*given, axis, length))
        return sliding.positions(with_extent(shape, axis, length), ir::AxisMap::identity(a.ndim()));

    const ir::PerAxis strides = ir::dense_strides(shape);
    Array from_zero =
        primitive::restride(primitive::iota(shape, place_of(a)), with_extent(shape, axis, length), strides);
    if (length == 0) return from_zero;
    if (given == nullptr) {
        const std::int64_t first =
            checked_index(name, static_cast<std::int64_t>(Access::scalar(start).integer), shape, axis);
        checked_index(name, first + length - 1, shape, axis);
        return from_zero + first * strides[axis];
    }
    const Array last =
        checked_indices(name, checked_indices(name, *given, shape, axis) + (length - 1), shape, axis);
    return from_zero + (last - (length - 1)) * strides[axis];
}

}  // namespace

Array dynamic_slice(const Array& a, const Operand& start, AnyInteger length, AnyInteger given_axis) {
    constexpr Name name = "dynamic_slice";
    const int axis = checked_axis(name, given_axis, shape_of(a));
    return primitive::gather(a, window_positions(name, a, start, length.value, axis));
}

Array dynamic_update(const Array& a, const Operand& start, const Array& values, AnyInteger given_axis) {
    constexpr Name name = "dynamic_update";
    const int axis = checked_axis(name, given_axis, shape_of(a));
    if (values.ndim() != a.ndim()) {
        fail("{}: the values {} and the array {} must have equally many axes", name,
             to_string(shape_of(values)), to_string(shape_of(a)));
    }
    const Array positions = window_positions(name, a, start, shape_of(values)[axis], axis);
    return primitive::scatter(a, positions, fitted(name, values, type_of(a), shape_of(positions), a),
                              primitive::Repeats::none);
}

}  // namespace vgpu
