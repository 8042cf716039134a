#include "conversions.hpp"

#include <algorithm>
#include <cmath>

#include "errors.hpp"
#include "ir/base/types.hpp"

namespace vgpu::python {
namespace {

bool is_narrowing = false;

/// NumPy's objects for each type. They are never freed, as the interpreter may end first.
struct NumpyTypes {
    NumpyTypes() {
        const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
        for (std::size_t k = 0; k < dtypes.size(); ++k) {
            dtypes[k] = dtype(ir::type_table[k].name).release();
            scalars[k] = dtypes[k].attr("type");
        }
    }

    std::array<nb::handle, ir::type_table.size()> dtypes;
    std::array<nb::handle, ir::type_table.size()> scalars;
};

const NumpyTypes& numpy_types() {
    static const NumpyTypes types;
    return types;
}

std::optional<DType> position_in(std::span<const nb::handle> objects, nb::handle object) {
    const auto found = std::ranges::find(objects, object.ptr(), &nb::handle::ptr);
    return found == objects.end() ? std::nullopt : std::optional(static_cast<DType>(found - objects.begin()));
}

/// An integer beyond 64 bits becomes a float, which no integer type holds.
detail::Scalar integer_from(nb::handle number) {
    int overflow = 0;
    const std::int64_t value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
    if (overflow == 0) return value;
    if (std::uint64_t large = 0; nb::try_cast(number, large)) return large;
    const double rounded = PyLong_AsDouble(number.ptr());
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return std::nextafter(rounded, overflow < 0 && rounded == -0x1p63 ? -HUGE_VAL : rounded);
}

detail::Scalar number_from(nb::handle number, DType type) {
    if (type == bool_) return PyObject_IsTrue(number.ptr()) == 1;
    if (ir::is_integer(type)) return integer_from(number);
    if (ir::is_float(type)) return PyFloat_AsDouble(number.ptr());
    const Py_complex parts = PyComplex_AsCComplex(number.ptr());
    return {parts.real, parts.imag};
}

}  // namespace

DType narrowed(DType type) {
    return !is_narrowing ? type : type == float64 ? float32 : type == complex128 ? complex64 : type;
}

void set_narrowing(bool narrows) { is_narrowing = narrows; }

nb::handle dtype_object(DType type) { return numpy_types().dtypes[static_cast<std::size_t>(type)]; }

std::optional<DType> plain_type(nb::handle dtype) {
    std::optional<DType> type = position_in(numpy_types().dtypes, dtype);
    if (!type) type = position_in(numpy_types().scalars, dtype);
    return type ? std::optional(narrowed(*type)) : std::nullopt;
}

DType type_from(nb::handle dtype) {
    std::optional<DType> type = plain_type(dtype);
    if (!type) type = plain_type(package_item("known_dtype")(dtype));
    if (!type) raise_error(PyExc_TypeError, "this is not a type that vgpu has");
    return *type;
}

std::optional<OwnedOperand> plain_value(nb::handle object) {
    if (Ndarray* const a = as_ndarray(object)) return OwnedOperand{.array = a->read(), .type = a->type()};
    const auto number = [&](DType type, OwnedOperand::Weak weak) {
        return OwnedOperand{.number = number_from(object, type), .type = narrowed(type), .weak = weak};
    };
    if (PyFloat_CheckExact(object.ptr())) return number(float64, OwnedOperand::Weak::real);
    if (PyBool_Check(object.ptr())) return number(bool_, OwnedOperand::Weak::no);
    if (PyLong_Check(object.ptr())) return number(int64, OwnedOperand::Weak::integer);
    if (PyComplex_CheckExact(object.ptr())) return number(complex128, OwnedOperand::Weak::complex);
    const std::optional<DType> type = position_in(numpy_types().scalars, object.type());
    if (type && ir::is_integer(*type))
        return OwnedOperand{.number = integer_from(nb::int_(object)), .type = *type};
    return type ? std::optional(number(*type, OwnedOperand::Weak::no)) : std::nullopt;
}

OwnedOperand any_value(nb::handle object) {
    if (auto value = plain_value(object)) return std::move(*value);
    return any_value(package_item("asarray")(object));
}

std::int64_t integer_in(nb::handle object, PyObject* overflow) {
    const std::int64_t number = PyNumber_AsSsize_t(object.ptr(), overflow);
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return number;
}

Shape shape_from(nb::handle extents) {
    if (Ndarray* const a = as_ndarray(extents);
        a != nullptr ? a->shape().empty() : PySequence_Check(extents.ptr()) == 0)
        return {integer_in(extents, PyExc_OverflowError)};
    Shape shape;
    for (const nb::handle extent : extents) shape.push_back(integer_in(extent, PyExc_OverflowError));
    return shape;
}

}  // namespace vgpu::python
