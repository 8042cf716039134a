#pragma once

// Checks of the user's arguments. Each throws an error that starts with the name of the operation.

#include <string_view>

#include "frontend/array/primitives.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::frontend {

using primitive::AxisSet;
using primitive::contains;
using primitive::only;

/// The name of the public call, for its errors.
using Name = std::string_view;

/// No extent is negative, and the size in bytes cannot overflow.
void check_shape(Name name, const Shape& shape);
void check_rank(Name name, std::size_t rank);
/// a * b and a + b, for extents.
std::int64_t checked_product(Name name, std::int64_t a, std::int64_t b);
std::int64_t checked_sum(Name name, std::int64_t a, std::int64_t b);

/// `shape` with its -1 filled in, so that it has as many elements as `source`.
Shape shape_to_hold(Name name, const Shape& source, Shape shape);
Shape broadcast_together(Name name, const Shape& a, const Shape& b);
bool broadcasts_to(const Shape& source, const Shape& target);

/// An axis counted from the first.
int checked_axis(Name name, AnyInteger axis, const Shape& shape);
AxisSet checked_axes(Name name, const detail::Axes& axes, const Shape& shape);

/// `a` has from `least` to `most` axes.
void check_axes_between(Name name, const Array& a, int least, int most = max_ndim);

[[noreturn]] void fail_on_complex(Name name);
inline void check_real(Name name, const Array& a) {
    if (ir::is_complex(type_of(a))) fail_on_complex(name);
}

[[noreturn]] void fail_on_devices(Name name, const ir::Node& a, const ir::Node& b);
inline void check_same_device(Name name, const ir::Node& a, const ir::Node& b) {
    if (a.place != b.place) fail_on_devices(name, a, b);
}
inline void check_same_device(Name name, const Array& a, const Array& b) {
    check_same_device(name, node_of(a), node_of(b));
}

/// The value does not depend on the state of a loop that is being traced.
void check_closed(Name name, const Array& a);

}  // namespace vgpu::frontend
