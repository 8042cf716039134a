#pragma once

// Which type an operation computes in.

#include <initializer_list>
#include <limits>

#include "frontend/array/access.hpp"
#include "vgpu/math.hpp"

namespace vgpu::frontend {

/// The type of `/`, `mean`, `sqrt` and the like.
constexpr DType real_type(DType type) {
    if (ir::is_inexact(type)) return type;
    return ir::bytes_of(type) == 8 ? float64 : float32;
}

constexpr DType complex_type(DType type) {
    return ir::part_type(real_type(type)) == float64 ? complex128 : complex64;
}

/// Finds the type that operands have in common, whatever their order.
class Promotion {
public:
    void add(DType type) {
        DType& same_kind = ir::is_inexact(type) ? floats_ : integers_;
        same_kind = same_kind == bool_ || same_kind == type ? type : result_type(same_kind, type);
    }
    void add(const Operand& operand) {
        const Array* array = Access::array(operand);
        array != nullptr ? add(type_of(*array)) : add_scalar(Access::scalar(operand));
    }
    bool has_integer_arrays() const { return integers_ != bool_; }
    DType type() const {
        if (has_complex_scalar_) return complex_type(floats_ != bool_ ? floats_ : integers_);
        if (floats_ != bool_) return floats_;
        if (has_real_scalar_) return real_type(integers_);
        return integers_ != bool_ ? integers_ : integer_scalars_;
    }

private:
    void add_scalar(const Scalar& number);

    // `bool_` stands for none.
    DType floats_ = bool_;
    DType integers_ = bool_;
    DType integer_scalars_ = bool_;
    bool has_real_scalar_ = false;
    bool has_complex_scalar_ = false;
};

template <class... Operands>
DType common_type(const Operands&... operands) {
    Promotion promotion;
    (promotion.add(operands), ...);
    return promotion.type();
}

/// The type of positions and counts up to `extent`.
constexpr DType index_type(std::int64_t extent) {
    return extent > std::numeric_limits<std::int32_t>::max() ? int64 : int32;
}

constexpr DType at_least_32_bits(DType type) {
    if (ir::bytes_of(type) >= 4) return type;
    return ir::is_float(type) ? float32 : ir::is_unsigned(type) ? uint32 : int32;
}

/// The type for the steps of a formula with a real result, so that float16 is rounded only once.
constexpr DType working_type(DType type) { return at_least_32_bits(real_type(type)); }

}  // namespace vgpu::frontend
