#include "codegen/glsl/identity.hpp"

#include <bit>
#include <limits>

namespace vgpu::codegen::glsl {
namespace {

template <class Float, class Word>
ir::Bits float_identity(ir::Op combine) {
    const Float infinity = std::numeric_limits<Float>::infinity();
    if (combine == ir::Op::add || combine == ir::Op::multiply)
        return std::bit_cast<Word>(Float(combine == ir::Op::multiply));
    return std::bit_cast<Word>(combine == ir::Op::maximum ? -infinity : infinity);
}

}  // namespace

ir::Bits identity_of(ir::Op combine, DType type) {
    if (type == float32) return float_identity<float, std::uint32_t>(combine);
    if (type == float64) return float_identity<double, std::uint64_t>(combine);
    if (combine == ir::Op::add || combine == ir::Op::multiply) return combine == ir::Op::add ? 0 : 1;
    const ir::Bits least = ir::is_signed(type) ? ir::Bits{1} << (8 * ir::bytes_of(type) - 1) : 0;
    return combine == ir::Op::maximum ? least : ~least;
}

}  // namespace vgpu::codegen::glsl
