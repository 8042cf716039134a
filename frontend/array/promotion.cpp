#include "frontend/array/promotion.hpp"

#include "frontend/array/elements.hpp"
#include "vgpu/math.hpp"

namespace vgpu {

DType result_type(DType a, DType b) {
    if (a == b || b == bool_) return a;
    if (a == bool_) return b;
    if (ir::is_complex(a) || ir::is_complex(b))
        return frontend::complex_type(result_type(ir::part_type(a), ir::part_type(b)));
    if (ir::is_float(a) != ir::is_float(b)) return ir::is_float(a) ? a : b;
    if (ir::info(a).kind == ir::info(b).kind) return ir::bytes_of(a) > ir::bytes_of(b) ? a : b;
    if (ir::is_unsigned(a)) std::swap(a, b);
    if (ir::bytes_of(a) > ir::bytes_of(b)) return a;
    return b == uint8 ? int16 : b == uint16 ? int32 : b == uint32 ? int64 : float64;
}

namespace frontend {

void Promotion::add_scalar(const Scalar& number) {
    has_real_scalar_ |= number.kind == Scalar::Kind::real;
    has_complex_scalar_ |= number.kind == Scalar::Kind::complex;
    if (number.kind != Scalar::Kind::integer || floats_ != bool_) return;
    const DType needed = fits(number, int32) ? int32 : fits(number, int64) ? int64 : uint64;
    integer_scalars_ = std::max(integer_scalars_, needed);
}

}  // namespace frontend
}  // namespace vgpu
