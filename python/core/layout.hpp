#pragma once

// Where the elements of a Python view are in the array that it shares with others.

#include <optional>

#include "frontend/array/access.hpp"

namespace vgpu::python {

enum class Part : std::uint8_t { whole, real, imaginary };

/// As in NumPy, but it counts elements, in the row-major order of the shared array.
struct Layout {
    static Layout dense(const Shape& shape) { return {shape, ir::dense_strides(shape), 0, shape}; }

    std::int64_t size() const { return ir::element_count(shape); }
    bool is_contiguous() const;
    /// The same elements in another shape, unless that needs a copy.
    std::optional<Layout> reshaped(const Shape& new_shape) const;

    Array read(const Array& shared) const;
    /// The shared array with these elements replaced. It has the shape `frame`.
    Array written(const Array& shared, const Array& values) const;

    friend bool operator==(const Layout&, const Layout&) = default;

    Shape shape;
    ir::PerAxis strides{};
    std::int64_t offset = 0;
    /// The shape in which the shared array was sliced. As slices of that, views fuse into stencils.
    Shape frame;
    Part part = Part::whole;
};

}  // namespace vgpu::python
