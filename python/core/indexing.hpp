#pragma once

#include "ndarray.hpp"

namespace vgpu::python {

// The slots for `a[key]` and `a[key] = value`.
PyObject* get_subscript(PyObject* self, PyObject* key);
int set_subscript(PyObject* self, PyObject* key, PyObject* value);

/// NumPy's `add.at`.
void add_at(Ndarray& a, nb::handle key, nb::handle values);

}  // namespace vgpu::python
