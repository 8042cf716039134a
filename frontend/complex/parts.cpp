// The calls of complex.hpp.

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/indexing/masked.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

bool is_uncounted(const Operand& x) {
    return Access::array(x) != nullptr && masked_of(*Access::array(x)) != nullptr;
}

Array part_of(Name name, const Operand& z, Array Pair::*part) {
    const DType type = common_type(z);
    if (!is_uncounted(z)) return pair_of(to_array(name, z, type)).*part;
    return apply_to_masked(ir::part_type(type), {&z, 1},
                           [=](std::span<const Operand> x) { return part_of(name, x[0], part); });
}

}  // namespace

Array make_complex(const Operand& re, const Operand& im) {
    constexpr Name name = "make_complex";
    if (ir::is_complex(common_type(re, im))) fail_on_complex(name);
    const DType type = working_type(common_type(re, im));
    if (is_uncounted(re) || is_uncounted(im))
        return apply_to_masked(complex_type(type), std::array{re, im},
                               [](std::span<const Operand> x) { return make_complex(x[0], x[1]); });
    const Array x = to_array(name, re, type, place_among({re, im}));
    const Array y = to_array(name, im, type, place_of(x));
    check_same_device(name, x, y);
    const Shape shape = broadcast_together(name, shape_of(x), shape_of(y));
    return complex_of(broadcast(x, shape), broadcast(y, shape));
}

Array real(const Operand& z) { return part_of("real", z, &Pair::re); }
Array imag(const Operand& z) { return part_of("imag", z, &Pair::im); }
Array conj(const Operand& z) {
    return ir::is_complex(common_type(z)) ? make_complex(real(z), -imag(z)) : real(z);
}
Array angle(const Operand& z) { return atan2(imag(z), real(z)); }

}  // namespace vgpu
