#pragma once

#include <vector>

#include "interpreter.hpp"

namespace vgpu::python {

std::vector<PyType_Slot> operator_slots();
void bind_ufuncs(nb::module_& module);

}  // namespace vgpu::python
