#include "frontend/linalg/batch.hpp"

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "runtime/record/record.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

Shape batch_axes_of(Name name, const Array& a) {
    check_axes_between(name, a, 2);
    return only_axes(shape_of(a), primitive::every_axis(a.ndim() - 2));
}

}  // namespace

Batch::Batch(Name name, const Array& a) : shape_(batch_axes_of(name, a)), type_(working_type(type_of(a))) {}

Batch::Batch(Name name, const Array& a, const Array& b)
    : shape_(broadcast_together(name, batch_axes_of(name, a), batch_axes_of(name, b))),
      type_(working_type(common_type(a, b))) {
    check_same_device(name, a, b);
}

Array Batch::matrices(const Array& a) const {
    const Shape each{shape_of(a)[-2], shape_of(a)[-1]};
    return reshaped(broadcast(a.astype(type_), followed_by(shape_, each)), followed_by({count()}, each));
}

Array Batch::restored(const Array& matrices) const {
    return restored(matrices, {shape_of(matrices)[1], shape_of(matrices)[2]});
}
Array Batch::restored(const Array& matrices, const Shape& each) const {
    return reshaped(matrices, followed_by(shape_, each));
}

void check_square(Name name, const Array& a) {
    check_axes_between(name, a, 2);
    if (shape_of(a)[-2] != shape_of(a)[-1])
        fail("{}: the matrix must be square, but the shape is {}", name, to_string(shape_of(a)));
}

Array adjoint(const Array& a) { return conj(swapaxes(a, -1, -2)); }

Array on_diagonal(const Array& a) {
    const Shape plane{shape_of(a)[-2], shape_of(a)[-1]};
    return coordinates(plane, only(0), place_of(a)) == coordinates(plane, only(1), place_of(a));
}

Array identity_like(const Array& a) { return broadcast(on_diagonal(a).astype(type_of(a)), shape_of(a)); }

Array unless(const Array& failed, ir::Defect defect, const Array& a) {
    const Array fault = any(failed).astype(ir::fault_type) * ir::fault_of(defect);
    runtime::set_fault(node_of(fault), {});
    return in_parts(a, [&](const Array& part) {
        Array own = primitive::view(part, shape_of(part), ir::AxisMap::identity(part.ndim()));
        runtime::set_fault(node_of(own), ir::merge_faults(node_of(own).fault, share(fault)));
        return own;
    });
}

bool is_for_gpu(const Array& a) {
    const ir::Limits& limits = device_of(a).limits();
    return limits.gpu && (limits.has_float64 || ir::part_type(type_of(a)) != float64);
}

}  // namespace vgpu::frontend
