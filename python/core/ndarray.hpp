#pragma once

// NumPy's arrays change and share their elements, where an `Array` is a value. So the Python array that owns
// some elements holds their present value, and a write through any view gives it a new one.

#include <memory>

#include "interpreter.hpp"
#include "layout.hpp"

namespace vgpu::python {

struct Ndarray {
    Ndarray& owner() { return base != nullptr ? *base : *this; }
    nb::handle handle() { return &header; }

    DType type();
    Shape shape() {
        return layout ? layout->shape : unlocked([held = value] { return held.shape(); });
    }
    Layout whole_layout() { return layout ? *layout : Layout::dense(shape()); }

    Array read();
    /// Replaces the elements with `change(old elements)`, which has their shape and type. It runs unlocked,
    /// and again if another thread has written meanwhile.
    void modify(detail::Callback<Array, const Array&> change);
    /// The same with a value, which is converted and broadcast.
    void write(const Operand& values);
    void check_writeable() const;

    PyObject header;
    PyObject* weak_references;
    Ndarray* base;                   ///< The owner, for a view.
    Array value;                     ///< Only an owner has one.
    std::unique_ptr<Layout> layout;  ///< Null for an owner whose value has its shape.
    bool is_scalar;                  ///< It stands for one of NumPy's scalars, which never change.
    bool is_read_only;
};

/// Null if the object is something else.
Ndarray* as_ndarray(nb::handle object);

nb::object new_array(Array value);
/// As NumPy's functions do, this gives a scalar for a value without axes.
nb::object new_result(Array value);
nb::object new_view(Ndarray& source, const Layout& layout);
/// None if the elements must be copied to take this shape.
std::optional<Layout> layout_in_shape(Ndarray& a, const Shape& shape);

/// The Python number of an array's only element.
nb::object item_of(Ndarray& a);

void bind_ndarray(nb::module_& module);

}  // namespace vgpu::python
