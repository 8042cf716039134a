#include "frontend/complex/pair.hpp"

#include <algorithm>

#include "frontend/array/views.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {

Pair pair_of(const Array& a) {
    if (!is_complex(a)) return {a, primitive::constant_like(a, 0)};
    const auto parts = node_of(a).operands();
    return {array_of(*parts[0]), array_of(*parts[1])};
}

Array complex_of(const Array& re, const Array& im) {
    if (re.ndim() != im.ndim()) {
        const Shape& shape = shape_of(re.ndim() > 0 ? re : im);
        return complex_of(broadcast(re, shape), broadcast(im, shape));
    }
    return Access::wrap(ir::make_pair(node_of(re), node_of(im)));
}

bool is_from_reals(const Pair& z) {
    const ir::Node& im = node_of(z.im);
    return im.operation.op == Op::scalar && im.operation.bits == 0 && !im.is_element;
}

Array squared_length(const Array& a) {
    if (!is_complex(a)) return a * a;
    const auto [re, im] = pair_of(a);
    return re * re + im * im;
}

std::vector<Array> real_parts(std::span<const Array> arrays) {
    std::vector<Array> parts;
    parts.reserve(arrays.size());
    for (const Array& a : arrays) {
        if (!is_complex(a)) {
            parts.push_back(a);
            continue;
        }
        for (const ir::NodeRef& part : node_of(a).operands()) parts.push_back(array_of(*part));
    }
    return parts;
}

std::vector<Array> from_real_parts(std::span<const Array> parts, std::span<const DType> types) {
    std::vector<Array> arrays;
    arrays.reserve(types.size());
    auto part = parts.begin();
    for (const DType type : types) {
        arrays.push_back(ir::is_complex(type) ? complex_of(part[0], part[1]) : part[0]);
        part += ir::is_complex(type) ? 2 : 1;
    }
    return arrays;
}

std::vector<DType> types_of(std::span<const Array> arrays) {
    std::vector<DType> types(arrays.size());
    std::ranges::transform(arrays, types.begin(), type_of);
    return types;
}

Array interleaved(const Array& z) {
    const auto [re, im] = pair_of(z.ndim() == max_ndim ? ravel(z) : z);
    return ravel(stack({re, im}, -1));
}

Array from_interleaved(const Array& reals, const Shape& shape) {
    ir::PerAxis strides = ir::dense_strides(shape);
    for (std::int64_t& stride : strides) stride *= 2;
    return complex_of(primitive::restride(reals, shape, strides),
                      primitive::restride(reals, shape, strides, 1));
}

}  // namespace vgpu::frontend
