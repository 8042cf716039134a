#include "codegen/math/formulas.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "ir/base/errors.hpp"

namespace vgpu::codegen::math {
namespace {

/// The ops that GLSL has as functions of the same name, except that its `atan` also serves as atan2.
constexpr std::array glsl_functions{Op::exp,  Op::exp2, Op::log,  Op::log2,  Op::pow,   Op::sin,
                                    Op::cos,  Op::tan,  Op::asin, Op::acos,  Op::atan,  Op::atan2,
                                    Op::sinh, Op::cosh, Op::tanh, Op::asinh, Op::acosh, Op::atanh};

template <class Function>
Expr call_formula(Op op, Function formula, const Values& operands) {
    return call({std::string(ir::info(op).name), formula}, operands);
}

}  // namespace

Expr apply(Op op, const Values& operands) {
    const Expr first = operands[0];
    if (first.target().fast && first.type() == float32 && std::ranges::count(glsl_functions, op) > 0) {
        return first.builder().builtin(std::string(ir::info(op == Op::atan2 ? Op::atan : op).name), operands);
    }
#define VGPU_CALL_FORMULA(name, ...)                                       \
    if constexpr (has_formula(Op::name)) {                                 \
        if (op == Op::name) return call_formula(op, math::name, operands); \
    }
    VGPU_OPS(VGPU_CALL_FORMULA)
#undef VGPU_CALL_FORMULA
    internal_error("a kernel's body holds an op that is not elementwise");
}

}  // namespace vgpu::codegen::math
