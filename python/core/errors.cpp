#include "errors.hpp"

#include "vgpu/error.hpp"

namespace vgpu::python {
namespace {

void raise_as_in_numpy(const Error& error) {
    if (PyErr_CheckSignals() != 0) return;
    const nb::object raised =
        nb::steal(PyObject_CallFunction(package_item("exception_for").ptr(), "s", error.what()));
    if (raised.is_valid()) PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

}  // namespace

void raise_current_exception() {
    try {
        throw;
    } catch (nb::python_error& error) {
        error.restore();
    } catch (const Error& error) {
        raise_as_in_numpy(error);
    } catch (const std::bad_alloc& /*error*/) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    }
}

void translate_errors() {
    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            raise_as_in_numpy(error);
        }
    });
}

void raise_error(PyObject* type, const std::string& message) {
    PyErr_SetString(type, message.c_str());
    throw nb::python_error();
}

}  // namespace vgpu::python
