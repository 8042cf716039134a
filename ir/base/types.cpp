#include "ir/base/types.hpp"

#include <ostream>

#include "ir/base/errors.hpp"

namespace vgpu {

std::size_t itemsize(DType type) { return ir::bytes_of(type); }

std::string to_string(DType type) { return std::string(ir::info(type).name); }

std::ostream& operator<<(std::ostream& out, DType type) { return out << ir::info(type).name; }

void Shape::throw_too_many_axes() { fail("shape: an array has at most {} axes", max_ndim); }

void Shape::throw_no_such_axis(std::int64_t axis) const {
    fail("shape: {} has no axis {}", to_string(*this), axis);
}

std::string to_string(const Shape& shape) {
    std::string text;
    for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
    return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

ir::PerAxis ir::dense_strides(const Shape& shape) {
    PerAxis strides{};
    std::int64_t stride = 1;
    for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
        strides[axis] = stride;
        stride *= shape[axis];
    }
    return strides;
}

}  // namespace vgpu
