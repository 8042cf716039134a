#pragma once

#include "frontend/array/views.hpp"

namespace vgpu::frontend {

/// The checked arguments of a reduction.
class Reducing {
public:
    Reducing(Name name, const Array& a, const detail::Over& axes, detail::KeepDims keep)
        : name_(name),
          shape_(shape_of(a)),
          axes_(checked_axes(name, axes, shape_)),
          keeps_(keep == detail::KeepDims::yes || axes.keep == detail::KeepDims::yes) {}

    Name name() const { return name_; }
    AxisSet axes() const { return axes_; }
    /// The number of elements behind each result.
    std::int64_t count() const { return ir::element_count(only_axes(shape_, axes_)); }

    /// For reductions that have no result for no elements.
    const Reducing& of_something() const {
        if (count() == 0)
            fail("{}: there are no elements along the reduced axes of {}", name_, to_string(shape_));
        return *this;
    }

    Array operator()(Op combine, const Array& x) const { return primitive::reduce(x, combine, axes_); }
    /// A reduced value, broadcast back against the input.
    Array back(const Array& reduced) const {
        return reduced.ndim() == 0 ? reduced : spread(reduced, shape_, static_cast<AxisSet>(~axes_));
    }
    /// A reduced value in the shape that the user asked for.
    Array result(const Array& reduced) const {
        return keeps_ ? reshaped(reduced, with_unit_axes(shape_, axes_)) : reduced;
    }

private:
    Name name_;
    Shape shape_;
    AxisSet axes_;
    bool keeps_;
};

}  // namespace vgpu::frontend
