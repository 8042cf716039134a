#include "frontend/ops/order.hpp"

#include <cmath>
#include "frontend/array/primitives.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"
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

Array tie_breakers(const Array& z, Op extreme, AxisSet axes) {
    const auto [re, im] = pair_of(primitive::materialise(z));
    const Array best = spread(primitive::reduce(re, extreme, axes), shape_of(z), static_cast<AxisSet>(~axes));
    return where(isnan(z), NAN, where(re == best, im, extreme == Op::maximum ? -INFINITY : INFINITY));
}

}  // namespace vgpu::frontend
