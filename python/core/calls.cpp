#include "calls.hpp"

namespace vgpu::python {

Array array_from(nb::handle object) {
    const OwnedOperand value = any_value(object);
    return value.array ? *value.array : frontend::to_array("asarray", value.operand(), value.type);
}

std::vector<Array> arrays_from(nb::handle objects) {
    std::vector<Array> arrays;
    for (const nb::handle object : objects) arrays.push_back(array_from(object));
    return arrays;
}

detail::AnyInteger any_integer_from(nb::handle object) { return integer_in(object, PyExc_OverflowError); }

detail::Scalar scalar_from(nb::handle object) {
    const OwnedOperand value = any_value(object);
    return value.array ? scalar_from(item_of(*as_ndarray(new_array(*value.array)))) : value.number;
}

detail::Over axes_from(nb::handle object) {
    if (object.is_none()) return detail::all_axes();
    const Shape axes = shape_from(object);
    return std::vector(axes.begin(), axes.end());
}

detail::KeepDims keepdims_from(nb::handle object) {
    return detail::KeepDims{static_cast<bool>(nb::bool_(object))};
}

nb::object result_from(const std::vector<Array>& arrays) {
    nb::list objects;
    for (const Array& a : arrays) objects.append(new_result(a));
    return nb::tuple(objects);
}

}  // namespace vgpu::python
