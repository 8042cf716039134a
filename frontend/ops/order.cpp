#include "frontend/ops/order.hpp"

#include "frontend/array/primitives.hpp"
#include "frontend/array/promotion.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {

Array order_keys(const Array& a) {
    const DType type = at_least_32_bits(type_of(a));
    const bool wide = ir::bytes_of(type) == 8;
    const std::uint64_t sign = std::uint64_t{1} << (wide ? 63 : 31);
    const Array x = a.astype(type);
    Array bits = primitive::bitcast(x, wide ? uint64 : uint32);
    if (ir::is_unsigned(type)) return bits;
    if (ir::is_signed(type)) return bits ^ sign;
    return where(isnan(x), sign | (sign - 1), where(bits < sign, bits | sign, -bits));
}

Array reverse_order_keys(const Array& a) {
    return ir::is_float(type_of(a)) ? order_keys(-a) : ~order_keys(a);
}

}  // namespace vgpu::frontend
