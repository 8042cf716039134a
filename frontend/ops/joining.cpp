// The calls of manipulation.hpp that put a result together from pieces.

#include <algorithm>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu {

using namespace frontend;

namespace {

using Sides = detail::PadWidths::Sides;

/// With more pieces, choosing between them for each element costs more than copying each once.
constexpr std::size_t most_fused_pieces = 4;

Array laid_over(const Array& base, const Array& piece, int axis, std::int64_t start) {
    return piece.size() == 0 ? base : primitive::overlay(base, piece, along(base.ndim(), axis, start));
}

Array rolled(const Array& a, std::int64_t shift, int axis) {
    const std::int64_t n = shape_of(a)[axis];
    if (a.size() == 0 || shift % n == 0) return a;
    const std::int64_t forward = (shift % n + n) % n;
    const std::int64_t back = n - forward;
    // The longer piece is the base, so that a periodic stencil is an ordinary one with a thin border.
    if (forward <= back)
        return laid_over(sliced(a, axis, -forward, n), sliced(a, axis, back, forward), axis, 0);
    return laid_over(sliced(a, axis, back, n), sliced(a, axis, 0, back), axis, forward);
}

/// A border that runs through the array more than once.
Array padded_widely(const Array& a, int axis, const Sides& sides, Pad mode) {
    const std::int64_t n = shape_of(a)[axis];
    const Array i = primitive::iota({sides.before + n + sides.after}, place_of(a)) - sides.before;
    if (mode == Pad::wrap) return take(a, i % n, axis);
    const std::int64_t period = mode == Pad::reflect ? 2 * n - 2 : 2 * n;
    const Array phase = i % period;
    return take(a, where(phase < n, phase, (mode == Pad::reflect ? period : period - 1) - phase), axis);
}

Array padded_along(const Array& a, int axis, const Sides& sides, Pad mode) {
    const std::int64_t n = shape_of(a)[axis];
    const auto [before, after] = sides;
    if (before == 0 && after == 0) return a;
    if (n == 0)
        fail("pad: axis {} of the shape {} is empty, so only Pad::constant can extend it", axis,
             to_string(shape_of(a)));
    if (n == 1) mode = Pad::edge;
    const std::int64_t skipped = mode == Pad::reflect ? 1 : 0;
    if (mode != Pad::edge && std::max(before, after) > n - skipped)
        return padded_widely(a, axis, sides, mode);

    const std::int64_t step = mode == Pad::edge ? 0 : mode == Pad::wrap ? 1 : -1;
    const std::int64_t low = mode == Pad::edge ? 0 : mode == Pad::wrap ? n - before : before - 1 + skipped;
    const std::int64_t high = mode == Pad::wrap ? 0 : n - 1 - skipped;
    const Array middle = sliced(a, axis, -before, before + n + after);
    return laid_over(laid_over(middle, sliced(a, axis, low, before, step), axis, 0),
                     sliced(a, axis, high, after, step), axis, before + n);
}

/// The widths for each axis, and the shape that they give.
std::pair<std::vector<Sides>, Shape> checked_widths(const Array& a, const detail::PadWidths& widths) {
    Shape shape = shape_of(a);
    std::vector<Sides> sides =
        widths.axes.size() == 1 ? std::vector(shape.size(), widths.axes[0]) : widths.axes;
    if (sides.size() != shape.size())
        fail("pad: {} pairs of widths do not suit the shape {}", sides.size(), to_string(shape));
    for (int axis = 0; axis < a.ndim(); ++axis) {
        for (const std::int64_t width : {sides[axis].before, sides[axis].after}) {
            if (width < 0) fail("pad: the width {} is negative", width);
            shape[axis] = checked_sum("pad", shape[axis], width);
        }
    }
    check_shape("pad", shape);
    return {std::move(sides), shape};
}

void check_not_empty(Name name, const std::vector<Array>& arrays) {
    if (arrays.empty()) fail("{}: there are no arrays to join", name);
}

Array joined(Name name, const std::vector<Array>& arrays, AnyInteger given_axis) {
    check_not_empty(name, arrays);
    const Shape& first = shape_of(arrays[0]);
    const int axis = checked_axis(name, given_axis, first);
    Promotion promotion;
    Shape shape = with_extent(first, axis, 0);
    for (const Array& piece : arrays) {
        check_same_device(name, arrays[0], piece);
        if (piece.ndim() != ir::rank_of(first) || with_extent(shape_of(piece), axis, first[axis]) != first) {
            fail("{}: cannot join {} and {} along axis {}: the other extents must agree", name,
                 to_string(first), to_string(shape_of(piece)), axis);
        }
        promotion.add(piece);
        shape[axis] = checked_sum(name, shape[axis], shape_of(piece)[axis]);
    }
    check_shape(name, shape);
    if (arrays.size() == 1) return arrays[0];

    const auto put = arrays.size() <= most_fused_pieces ? primitive::overlay : primitive::update;
    Array result = primitive::constant(0, promotion.type(), shape, place_of(arrays[0]));
    std::int64_t start = 0;
    for (const Array& piece : arrays) {
        rebind(result, put(result, piece.astype(type_of(result)), along(result.ndim(), axis, start)));
        start += shape_of(piece)[axis];
    }
    return result;
}

std::vector<Array> with_rank_at_least(std::vector<Array> arrays, int rank) {
    for (Array& a : arrays) {
        while (a.ndim() < rank) rebind(a, expand_dims(a, 0));
    }
    return arrays;
}

/// The number of the diagonal that each element of the last two axes lies on.
Array diagonal_numbers(const Shape& shape, ir::Place* place) {
    const Shape plane{shape[-2], shape[-1]};
    return coordinates(plane, only(1), place) - coordinates(plane, only(0), place);
}

Array triangle(Name name, const Array& a, std::int64_t k, bool upper) {
    check_axes_between(name, a, 1);
    const Array diagonals =
        diagonal_numbers(a.ndim() == 1 ? Shape{a.size(), a.size()} : shape_of(a), place_of(a));
    return where(upper ? diagonals >= k : diagonals <= k, a, false);
}

}  // namespace

Array roll(const Array& a, AnyInteger shift) {
    return reshaped(rolled(ravel(a), shift.value, 0), shape_of(a));
}

Array roll(const Array& a, const Shape& shifts, const detail::Axes& axes) {
    const Shape& list = axes.list;
    if (shifts.size() != list.size() && shifts.size() != 1 && list.size() != 1) {
        fail("roll: the shifts {} do not match the axes {}", to_string(shifts), to_string(list));
    }
    Array result = a;
    for (std::size_t k = 0; k < (shifts.size() == 1 ? list.size() : shifts.size()); ++k) {
        const int axis = checked_axis("roll", list[k % list.size()], shape_of(a));
        rebind(result, rolled(result, shifts[k % shifts.size()], axis));
    }
    return result;
}

Array pad(const Array& a, const detail::PadWidths& widths, Pad mode) {
    if (mode == Pad::constant) return pad(a, widths, mode, 0);
    const std::vector<Sides> sides = checked_widths(a, widths).first;
    Array result = a;
    for (int axis = 0; axis < a.ndim(); ++axis) rebind(result, padded_along(result, axis, sides[axis], mode));
    return result;
}

Array pad(const Array& a, const detail::PadWidths& widths, Pad mode, const Operand& value) {
    if (mode != Pad::constant) fail("pad: only Pad::constant takes a value");
    const auto [sides, shape] = checked_widths(a, widths);
    const Array border = fitted("pad", value, type_of(a), shape, a);
    ir::AxisMap map = ir::AxisMap::identity(a.ndim());
    for (int axis = 0; axis < a.ndim(); ++axis) map.start[axis] = sides[axis].before;
    return shape == shape_of(a) ? a : primitive::overlay(border, a, map);
}

Array concatenate(const detail::Operands& arrays, AnyInteger axis) {
    return joined("concatenate", to_arrays("concatenate", arrays, {1}), axis);
}

Array stack(const detail::Operands& arrays, AnyInteger axis) {
    std::vector<Array> pieces = to_arrays("stack", arrays);
    check_not_empty("stack", pieces);
    const Shape shape = shape_of(pieces[0]);
    const int rank = ir::rank_of(shape) + 1;
    check_rank("stack", rank);
    if (axis.value < -rank || axis.value >= rank)
        fail("stack: a result with {} axes has no axis {}", rank, axis.value);
    for (Array& a : pieces) {
        if (shape_of(a) != shape)
            fail("stack: the shapes {} and {} differ", to_string(shape), to_string(shape_of(a)));
        rebind(a, expand_dims(a, axis.value));
    }
    return joined("stack", pieces, axis);
}

Array hstack(const detail::Operands& arrays) {
    const std::vector<Array> pieces = with_rank_at_least(to_arrays("hstack", arrays), 1);
    return joined("hstack", pieces, !pieces.empty() && pieces[0].ndim() > 1 ? 1 : 0);
}

Array vstack(const detail::Operands& arrays) {
    return joined("vstack", with_rank_at_least(to_arrays("vstack", arrays), 2), 0);
}

Array triu(const Array& a, AnyInteger k) { return triangle("triu", a, k.value, true); }
Array tril(const Array& a, AnyInteger k) { return triangle("tril", a, k.value, false); }

Array diag(const Array& a, AnyInteger k) {
    check_axes_between("diag", a, 1, 2);
    if (a.ndim() == 2) return diagonal(a, k);
    const std::int64_t offset = checked_product("diag", k.value, k.value < 0 ? -1 : 1);
    const Shape shape{a.size() + offset, a.size() + offset};
    check_shape("diag", shape);
    const Array lines = spread(pad(a, {0, offset}), shape, only(k.value < 0 ? 1 : 0));
    return where(diagonal_numbers(shape, place_of(a)) == k.value, lines, false);
}

}  // namespace vgpu
