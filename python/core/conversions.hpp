#pragma once

// Python's objects as the library's arguments, and its results as Python's.

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "ndarray.hpp"
#include "vgpu/detail/arguments.hpp"

namespace vgpu::python {

template <class Function>
PyType_Slot slot(int number, Function* function) {
    return {number, reinterpret_cast<void*>(function)};
}

/// With --float32, float32 and complex64 stand for the two wider types everywhere.
DType narrowed(DType type);
void set_narrowing(bool narrows);

nb::handle dtype_object(DType type);
/// None for anything but one of NumPy's dtypes or scalar types that the library has.
std::optional<DType> plain_type(nb::handle dtype);
/// From anything that NumPy takes for a dtype. It raises for one that the library lacks.
DType type_from(nb::handle dtype);

/// An array or a number, which stays a number so that it can be a kernel's argument.
struct OwnedOperand {
    /// Python's own numbers are weak: they take the type of what they meet.
    enum class Weak : std::uint8_t { no, integer, real, complex };

    Operand operand() const { return array ? Operand(*array) : detail::Access::operand(number); }

    std::optional<Array> array;
    detail::Scalar number = false;
    DType type = bool_;
    Weak weak = Weak::no;
};

/// None for anything but a number or one of our arrays.
std::optional<OwnedOperand> plain_value(nb::handle object);
/// It takes whatever `asarray` does.
OwnedOperand any_value(nb::handle object);

/// For a number beyond 64 bits it raises `overflow`, or saturates if that is null.
std::int64_t integer_in(nb::handle object, PyObject* overflow);
Shape shape_from(nb::handle extents);

}  // namespace vgpu::python

// NOLINTBEGIN(readability-identifier-naming)
namespace nanobind::detail {

template <>
struct type_caster<vgpu::python::Ndarray> {
    static constexpr auto Name = const_name("ndarray");
    template <class T>
    using Cast = vgpu::python::Ndarray&;
    template <class T>
    static constexpr bool can_cast() {
        return true;
    }

    bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
        array = vgpu::python::as_ndarray(source);
        return array != nullptr;
    }
    explicit operator vgpu::python::Ndarray&() const { return *array; }

    vgpu::python::Ndarray* array = nullptr;
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
