#include "frontend/ops/mixed.hpp"

#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

int binary_digits(DType type) {
    if (ir::is_float(type)) return type == float16 ? 11 : type == float32 ? 24 : 53;
    return 8 * ir::bytes_of(type) - (ir::is_signed(type) ? 1 : 0);
}

/// A smaller number cannot cancel an integer that float32 rounds.
bool is_small_number(const Operand& x) {
    return Access::array(x) == nullptr && std::abs(Access::scalar(x).real) < 0x1p22;
}

/// A value as the nearest float, and what that leaves out.
struct Parts {
    Array nearest;
    std::optional<Array> rest;
};

Parts integer_parts(const Array& x) {
    const DType type = type_of(x);
    const double greatest_convertible = std::ldexp(1 - 0x1p-24, binary_digits(type));
    const Array nearest = minimum(x.astype(float32), greatest_convertible);
    return {nearest,
            (x - nearest.astype(type)).astype(ir::bytes_of(type) == 8 ? int64 : int32).astype(float32)};
}

Parts parts_of(Name name, DType type, const Operand& x, const Operand& other) {
    if (loses_digits(x, type)) return integer_parts(*Access::array(x));
    ir::Place* place = place_among({x, other});
    Parts parts{to_array(name, x, type, place)};
    if (Access::array(x) == nullptr && loses_digits(other, type)) {
        const double number = Access::scalar(x).real;
        const double rest = number - static_cast<float>(number);
        parts.rest = primitive::constant(std::isfinite(rest) ? rest : 0, type, {}, place);
    }
    return parts;
}

Array add_parts(Name name, Op op, DType type, const Operand& a, const Operand& b) {
    const Parts x = parts_of(name, type, a, b);
    const Parts y = parts_of(name, type, b, a);
    Array leading = apply(name, op, type, {x.nearest, y.nearest});
    if (x.rest && y.rest) return leading + apply(op, {*x.rest, *y.rest});
    if (y.rest) return apply(op, {leading, *y.rest});
    return x.rest ? leading + *x.rest : leading;
}

/// `fmod` is exact, so it can take whole periods from the nearest float before the rest joins it.
Array divide_parts(Name name, Op op, const Operand& a, const Operand& b) {
    const auto [nearest, rest] = parts_of(name, float32, a, b);
    const Array period = to_array(name, b, float32, place_of(nearest));
    if (!rest) return apply(name, op, float32, {nearest, period});
    const Array excess = apply(name, Op::fmod, float32, {nearest, period});
    const Array left = excess + *rest;
    if (op == Op::remainder) return remainder(left, period);
    if (op == Op::fmod) return copysign(remainder(where(nearest < 0, -left, left), abs(period)), nearest);
    return where((*rest == 0) | isnan(excess), floor_divide(nearest, period),
                 round((nearest - excess) / period) + floor_divide(left, period));
}

}  // namespace

bool loses_digits(const Operand& x, DType type) {
    const Array* array = Access::array(x);
    if (array == nullptr || !ir::is_integer(type_of(*array)) || type == float64 || ir::is_complex(type))
        return false;
    const ir::Operation& operation = Access::held(*array)->operation;
    if (operation.op == Op::iota) return ir::element_count(operation.shape) >> binary_digits(type) > 0;
    return binary_digits(operation.type) > binary_digits(type);
}

Array difference_as(Name name, DType type, const Operand& a, const Operand& b) {
    return add_parts(name, Op::subtract, type, a, b);
}

Array sum_as(Name name, DType type, const Operand& a, const Operand& b) {
    return add_parts(name, Op::add, type, a, b);
}

std::optional<Array> apply_mixed(Name name, Op op, DType type, const Operand& a, const Operand& b) {
    if (op == Op::add || op == Op::subtract) {
        if ((loses_digits(a, type) && !is_small_number(b)) || (loses_digits(b, type) && !is_small_number(a)))
            return add_parts(name, op, float32, a, b).astype(type);
    } else if (op == Op::remainder || op == Op::fmod || op == Op::floor_divide) {
        if (loses_digits(a, type)) return divide_parts(name, op, a, b).astype(type);
    }
    return std::nullopt;
}

}  // namespace vgpu::frontend
