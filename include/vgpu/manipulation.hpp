#pragma once

// These move elements without changing them. Most cost nothing, since they fuse into what reads them.

#include <utility>

#include "vgpu/array.hpp"

namespace vgpu {
namespace detail {

/// One width for all sides, `{before, after}` for all axes, or `{{before, after}, ...}` for each.
struct PadWidths {
    struct Sides {
        Sides(AnyInteger first, AnyInteger last) : before(first.value), after(last.value) {}
        std::int64_t before;
        std::int64_t after;
    };

    template <Integer T>
    PadWidths(T width) : axes{{width, width}} {}
    PadWidths(AnyInteger before, AnyInteger after) : axes{{before, after}} {}
    PadWidths(std::initializer_list<Sides> sides) : axes(sides) {}
    template <Integer T>
    PadWidths(const std::vector<std::pair<T, T>>& sides) {
        for (const auto& [before, after] : sides) axes.emplace_back(before, after);
    }

    std::vector<Sides> axes;
};

}  // namespace detail

/// The same elements, in row-major order, in another shape. One extent may be -1.
Array reshape(const Array& a, const Shape& shape);
/// The elements as a vector, in row-major order.
Array ravel(const Array& a);
/// The same as `ravel`.
Array flatten(const Array& a);
/// Removes the given axes, or all axes, of extent 1.
Array squeeze(const Array& a, const detail::Axes& axes = detail::all_axes());
/// Inserts axes of extent 1, which have these positions in the result.
Array expand_dims(const Array& a, const detail::Axes& axes);
/// Repeats the array along new axes and axes of extent 1.
Array broadcast_to(const Operand& a, const Shape& shape);
/// The shape that operands of these two shapes broadcast to.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Puts the axes in the given order, or reverses them.
Array transpose(const Array& a, const detail::Axes& order = detail::all_axes());
/// Exchanges two axes.
Array swapaxes(const Array& a, detail::AnyInteger first, detail::AnyInteger second);
/// Moves one axis, and keeps the order of the others.
Array moveaxis(const Array& a, detail::AnyInteger source, detail::AnyInteger destination);
/// Reverses the elements along the given axes, or along all.
Array flip(const Array& a, const detail::Axes& axes = detail::all_axes());

/// Shifts the elements along each of the axes, or along the flattened array, wrapping around at the end.
Array roll(const Array& a, detail::AnyInteger shift);
Array roll(const Array& a, const Shape& shifts, const detail::Axes& axes);

/// What `pad` puts around `1 2 3`.
enum class Pad : std::uint8_t {
    constant,   ///< 0 0 | 1 2 3 | 0 0
    edge,       ///< 1 1 | 1 2 3 | 3 3
    reflect,    ///< 3 2 | 1 2 3 | 2 1
    symmetric,  ///< 2 1 | 1 2 3 | 3 2
    wrap,       ///< 2 3 | 1 2 3 | 1 2
};

/// Extends every axis: `pad(a, 1)`, `pad(a, {1, 2})`, `pad(a, {{0, 0}, {1, 2}})`.
Array pad(const Array& a, const detail::PadWidths& widths, Pad mode = Pad::constant);
/// Pads with a value. The mode must be `Pad::constant`.
Array pad(const Array& a, const detail::PadWidths& widths, Pad mode, const Operand& value);

/// Joins arrays along an axis that they have. A number is a vector of one: `concatenate({0, cumsum(a)})`.
Array concatenate(const detail::Operands& arrays, detail::AnyInteger axis = 0);
/// Joins arrays of one shape along a new axis.
Array stack(const detail::Operands& arrays, detail::AnyInteger axis = 0);
/// Joins matrices side by side, or vectors end to end.
Array hstack(const detail::Operands& arrays);
/// Joins matrices, or vectors as rows, one below another.
Array vstack(const detail::Operands& arrays);

/// Cuts an axis into a number of equal parts.
template <detail::Integer T>
std::vector<Array> split(const Array& a, T parts, detail::AnyInteger axis = 0);
/// Cuts an axis before each of the given positions: `split(a, {2, 5})`.
std::vector<Array> split(const Array& a, const std::vector<detail::AnyInteger>& cuts,
                         detail::AnyInteger axis = 0);

/// Repeats the whole array a number of times along each axis.
Array tile(const Array& a, const Shape& repeats);
/// Repeats each element along an axis, or along the flattened array.
Array repeat(const Array& a, detail::AnyInteger repeats);
Array repeat(const Array& a, detail::AnyInteger repeats, detail::AnyInteger axis);
/// The same with a count for each element. It waits for their sum.
Array repeat(const Array& a, const Array& counts);
Array repeat(const Array& a, const Array& counts, detail::AnyInteger axis);
/// Every window of this shape over the last axes, which become the last axes of the result.
Array sliding_window_view(const Array& a, const Shape& window);

/// `length` elements along an axis, from a start that may be a 0-d array, such as a loop's step number.
/// A negative start counts from the end. A window that leaves the axis throws, as an index array does.
Array dynamic_slice(const Array& a, const Operand& start, detail::AnyInteger length,
                    detail::AnyInteger axis = 0);
/// `a` with such a window replaced. `values` gives its length, and broadcasts along the other axes.
Array dynamic_update(const Array& a, const Operand& start, const Array& values, detail::AnyInteger axis = 0);

/// Zeroes the elements below diagonal `k` of the last two axes.
Array triu(const Array& a, detail::AnyInteger k = 0);
/// Zeroes the elements above diagonal `k` of the last two axes.
Array tril(const Array& a, detail::AnyInteger k = 0);
/// Diagonal `k` of two axes, as the last axis of the result.
Array diagonal(const Array& a, detail::AnyInteger k = 0, detail::AnyInteger row_axis = 0,
               detail::AnyInteger column_axis = 1);
/// Diagonal `k` of a matrix, or a matrix with a vector on diagonal `k`.
Array diag(const Array& a, detail::AnyInteger k = 0);

namespace detail {
std::vector<Array> split_evenly(const Array& a, AnyInteger parts, AnyInteger axis);
}

template <detail::Integer T>
std::vector<Array> split(const Array& a, T parts, detail::AnyInteger axis) {
    return detail::split_evenly(a, parts, axis);
}

}  // namespace vgpu
