#include "frontend/indexing/indices.hpp"

#include "frontend/array/promotion.hpp"
#include "frontend/devices/device_list.hpp"
#include "ir/graph/faults.hpp"
#include "runtime/record/record.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

Array from_start(const Array& indices, std::int64_t extent) {
    return where(indices < 0, indices + extent, indices);
}

Array fault_of(const Array& indices, std::int64_t least, std::int64_t extent) {
    const DType type = type_of(indices);
    const Array outside = ir::is_signed(type) ? (indices < least) | (indices >= extent) : indices >= extent;
    // Zero is in range, so it can stand for none.
    const Array bits =
        max(where(outside, primitive::bitcast(indices, ir::bytes_of(type) == 8 ? uint64 : uint32), 0));
    const ir::FaultLayout layout(extent);
    const Array index = ir::is_signed(type) ? clip(primitive::bitcast(bits, type).astype(int64),
                                                   -layout.greatest_index, layout.greatest_index)
                                            : minimum(bits.astype(uint64), layout.greatest_index);
    return where(bits == 0, 0, index.astype(ir::fault_type) << layout.index_shift | layout.low_bits);
}

}  // namespace

std::optional<runtime::ValueRange> known_range(const Array& indices) {
    const ir::Operation& operation = node_of(indices).operation;
    if (operation.op == Op::iota) return runtime::ValueRange{0, indices.size() - 1};
    if (operation.op == Op::argsort) return runtime::ValueRange{0, operation.shape[-1] - 1};
    if (operation.op == Op::input) return device_of(indices).known_range(share(indices));
    return std::nullopt;
}

std::int64_t checked_index(Name name, std::int64_t index, const Shape& shape, int axis) {
    if (index < -shape[axis] || index >= shape[axis]) {
        fail("{}: {} is out of range for axis {} of the shape {}", name, index, axis, to_string(shape));
    }
    return index < 0 ? index + shape[axis] : index;
}

Array checked_indices(Name name, const Array& indices, const Shape& shape, int axis, Negatives negatives) {
    if (!ir::is_integer(type_of(indices))) {
        fail("{}: indices must be integers, but their type is {}", name, to_string(type_of(indices)));
    }
    const std::int64_t extent = shape[axis];
    Array converted = indices.astype(index_type(ir::element_count(shape)));
    if (indices.size() == 0) return converted;
    if (extent == 0)
        fail("{}: every index is out of range for axis {} of the shape {}", name, axis, to_string(shape));
    const bool wraps = negatives == Negatives::from_end;
    if (const auto range = known_range(indices); range && (wraps || range->least >= 0)) {
        checked_index(name, range->least, shape, axis);
        checked_index(name, range->greatest, shape, axis);
        return range->least < 0 ? from_start(converted, extent) : converted;
    }

    const ir::Bounds bounds = node_of(indices).bounds;
    if (bounds.are_finite() && bounds.least >= (wraps ? -extent : 0) && bounds.greatest < extent)
        return bounds.least < 0 ? from_start(converted, extent) : converted;

    const Array fault =
        fault_of(indices.astype(at_least_32_bits(type_of(indices))), wraps ? -extent : 0, extent);
    runtime::set_fault(node_of(fault), {});
    if (wraps) ir::name_fault(node_of(fault), node_of(indices), extent);
    Array positions = from_start(converted, extent);
    runtime::set_fault(node_of(positions), ir::merge_faults(node_of(positions).fault, share(fault)));
    return positions;
}

}  // namespace vgpu::frontend
