#pragma once

#include <string>
#include "interpreter.hpp"

namespace vgpu::python {

/// Makes the exception that is being handled the interpreter's, with NumPy's type for it.
void raise_current_exception();
void translate_errors();

/// For a slot of a type, which no exception may leave.
template <class Result, class Call>
Result in_slot(Result failure, const Call& call) {
    try {
        return call();
    } catch (const std::exception& /*error*/) {
        raise_current_exception();
        return failure;
    }
}

template <class Call>
PyObject* object_from(const Call& call) {
    return in_slot<PyObject*>(nullptr, [&] { return nb::object(call()).release().ptr(); });
}

[[noreturn]] void raise_error(PyObject* type, const std::string& message);

}  // namespace vgpu::python
