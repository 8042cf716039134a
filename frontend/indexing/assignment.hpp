#pragma once

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// Assigns to the element at a row-major position, in place where it can, and gives what it wrote.
Array write_element(Array& variable, std::int64_t position, const Operand& value);

/// `scatter_add`, for a number of subscripts that is known only at run time.
Array scatter_add_at(const Array& a, std::span<const Subscript> subscripts, const Operand& values);

/// The new value of `a` in `a += b` and the like.
Array combined(Op op, const Array& a, const Operand& b);

/// `u(...) += b` and the like.
void combine_into(detail::Selection& selection, Op op, const Operand& b);

}  // namespace vgpu::frontend
