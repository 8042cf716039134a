#include "frontend/array/checks.hpp"

#include "frontend/loops/open_loop.hpp"

#include <algorithm>

#include "runtime/execute/device.hpp"

namespace vgpu::frontend {
namespace {

constexpr std::int64_t most_elements = std::int64_t{1} << 56;

[[noreturn]] void fail_on_size(Name name) { fail("{}: the result would be too large", name); }

}  // namespace

void check_shape(Name name, const Shape& shape) {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape) {
        if (extent < 0) fail("{}: the shape {} has a negative extent", name, to_string(shape));
        // Even an empty array has strides, which must not overflow.
        if (__builtin_mul_overflow(count, std::max<std::int64_t>(extent, 1), &count) ||
            count > most_elements) {
            fail("{}: the shape {} is too large", name, to_string(shape));
        }
    }
}

void check_rank(Name name, std::size_t rank) {
    if (rank > max_ndim) fail("{}: this needs {} axes, but an array has at most {}", name, rank, max_ndim);
}

std::int64_t checked_product(Name name, std::int64_t a, std::int64_t b) {
    if (__builtin_mul_overflow(a, b, &a) || a > most_elements) fail_on_size(name);
    return a;
}

std::int64_t checked_sum(Name name, std::int64_t a, std::int64_t b) {
    if (__builtin_add_overflow(a, b, &a) || a > most_elements) fail_on_size(name);
    return a;
}

Shape shape_to_hold(Name name, const Shape& source, Shape shape) {
    const Shape asked = shape;
    const std::int64_t count = ir::element_count(source);
    if (std::ranges::count(asked, -1) > 1)
        fail("{}: the shape {} has more than one -1", name, to_string(asked));
    const auto unknown = std::ranges::find(asked, -1) - asked.begin();
    const bool inferred = unknown < ir::rank_of(asked);
    if (inferred) shape[unknown] = 1;
    check_shape(name, shape);
    const std::int64_t known = ir::element_count(shape);
    if (inferred ? known == 0 || count % known != 0 : known != count) {
        fail("{}: cannot arrange the {} elements of {} as {}", name, count, to_string(source),
             to_string(asked));
    }
    if (inferred) shape[unknown] = count / known;
    return shape;
}

Shape broadcast_together(Name name, const Shape& a, const Shape& b) {
    Shape shape = a.size() < b.size() ? b : a;
    for (int axis = -1; axis >= -std::min(ir::rank_of(a), ir::rank_of(b)); --axis) {
        if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
            fail("{}: cannot broadcast {} with {}: the extents {} and {} differ, and neither is 1", name,
                 to_string(a), to_string(b), a[axis], b[axis]);
        }
        shape[axis] = a[axis] == 1 ? b[axis] : a[axis];
    }
    check_shape(name, shape);
    return shape;
}

bool broadcasts_to(const Shape& source, const Shape& target) {
    if (source.size() > target.size()) return false;
    for (int axis = -ir::rank_of(source); axis < 0; ++axis) {
        if (source[axis] != target[axis] && source[axis] != 1) return false;
    }
    return true;
}

int checked_axis(Name name, AnyInteger axis, const Shape& shape) {
    const int rank = ir::rank_of(shape);
    if (axis.value < -rank || axis.value >= rank) {
        fail("{}: the shape {} has no axis {}", name, to_string(shape), axis.value);
    }
    return static_cast<int>(axis.value < 0 ? axis.value + rank : axis.value);
}

AxisSet checked_axes(Name name, const detail::Axes& axes, const Shape& shape) {
    if (axes.all) return primitive::every_axis(ir::rank_of(shape));
    AxisSet set = 0;
    for (const std::int64_t given : axes.list) {
        const int axis = checked_axis(name, given, shape);
        if (contains(set, axis)) fail("{}: axis {} occurs twice in {}", name, axis, to_string(axes.list));
        set |= only(axis);
    }
    return set;
}

void check_axes_between(Name name, const Array& a, int least, int most) {
    if (a.ndim() >= least && a.ndim() <= most) return;
    const std::string wanted = least == most      ? fmt::format("{}-d", least)
                               : most == max_ndim ? fmt::format("at least {}-d", least)
                                                  : fmt::format("{}-d to {}-d", least, most);
    fail("{}: the array must be {}, but its shape is {}", name, wanted, to_string(a.shape()));
}

void fail_on_complex(Name name) { fail("{}: does not take complex numbers: use real, imag or abs", name); }

void fail_on_devices(Name name, const ir::Node& a, const ir::Node& b) {
    fail("{0}: the operands are on different devices, {1} and {2}: move one, as in a.to(\"{2}\")", name,
         runtime::device_of(a).name(), runtime::device_of(b).name());
}

void check_closed(Name name, const Array& a) {
    if (node_of(a).open_loop == 0) return;
    fail("{}: this value depends on {}, which is only traced and cannot be read", name,
         OpenLoop::Apart::is_active() ? "an argument of the function of compile"
                                      : "the state in a body of iterate");
}

}  // namespace vgpu::frontend
