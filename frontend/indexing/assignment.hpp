#pragma once

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// The new value of `a` in `a += b` and the like.
Array combined(Op op, const Array& a, const Operand& b);

/// `u(...) += b` and the like.
void combine_into(detail::Selection& selection, Op op, const Operand& b);

}  // namespace vgpu::frontend
