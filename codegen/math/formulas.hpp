#pragma once

#include <type_traits>

#include "codegen/routine/builder.hpp"
#include "ir/graph/ops.hpp"

namespace vgpu::codegen::math {

using ir::Op;

/// Whether `op` is defined by a function of its name, below. The others only move or convert values.
constexpr bool has_formula(Op op) {
    return ir::is_elementwise(op) && op != Op::cast && op != Op::bitcast && op != Op::where;
}

/// `op` on operands of one register type, as a call to a helper unless its formula is short.
Expr apply(Op op, const Values& operands);

template <int arity>
using Formula = std::conditional_t<arity == 1, Expr(Expr),
                                   std::conditional_t<arity == 2, Expr(Expr, Expr), Expr(Expr, Expr, Expr)>>;

// Each row of the op table declares its formula, such as `Expr exp(Expr)`, so that a missing one fails to
// link. Calling a formula writes its instructions in place.
#define VGPU_DECLARE_FORMULA(name, arity, ...) \
    std::conditional_t<has_formula(Op::name), Formula<arity>, void()> name;
VGPU_OPS(VGPU_DECLARE_FORMULA)
#undef VGPU_DECLARE_FORMULA

}  // namespace vgpu::codegen::math
