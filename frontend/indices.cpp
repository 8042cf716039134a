#include "frontend/indices.hpp"

#include "frontend/device_list.hpp"
#include "frontend/promotion.hpp"
#include "ir/faults.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

std::optional<runtime::ValueRange> known_range(const Array& indices) {
    const ir::Operation& operation = node_of(indices).operation;
    if (operation.op == Op::iota) return runtime::ValueRange{0, indices.size() - 1};
    if (operation.op == Op::argsort) return runtime::ValueRange{0, operation.shape[-1] - 1};
    if (operation.op == Op::input) return device_of(indices).known_range(share(indices));
    return std::nullopt;
}

Array from_start(const Array& indices, std::int64_t extent) {
    return where(indices < 0, indices + extent, indices);
}

}  // namespace

std::int64_t checked_index(Name name, std::int64_t index, const Shape& shape, int axis) {
    if (index < -shape[axis] || index >= shape[axis]) {
        fail("{}: {} is out of range for axis {} of the shape {}", name, index, axis, to_string(shape));
    }
    return index < 0 ? index + shape[axis] : index;
}

Array checked_indices(Name name, const Array& indices, const Shape& shape, int axis) {
    if (!ir::is_integer(type_of(indices))) {
        fail("{}: indices must be integers, but their type is {}", name, to_string(type_of(indices)));
    }
    const std::int64_t extent = shape[axis];
    Array converted = indices.astype(index_type(ir::element_count(shape)));
    if (indices.size() == 0) return converted;
    if (extent == 0)
        fail("{}: every index is out of range for axis {} of the shape {}", name, axis, to_string(shape));
    if (const auto range = known_range(indices)) {
        checked_index(name, range->least, shape, axis);
        checked_index(name, range->greatest, shape, axis);
        return range->least < 0 ? from_start(converted, extent) : converted;
    }

    const Array wide = indices.astype(at_least_32_bits(type_of(indices)));
    const Array outside = ir::is_signed(type_of(wide)) ? (wide < -extent) | (wide >= extent) : wide >= extent;
    const Array fault = where(any(outside), primitive::constant(extent + 1, int64, {}, place_of(indices)), 0);
    ir::name_fault(node_of(fault), node_of(indices), extent);
    Array positions = from_start(converted, extent);
    ir::Node& node = node_of(positions);
    node.fault = ir::merge_faults(node.fault, share(fault));
    return positions;
}

}  // namespace vgpu::frontend
