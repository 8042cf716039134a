#pragma once

// From the user's operands to those of an elementwise node: converted, broadcast and on one device.

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

/// An operand as an array of `type`. A number goes to `place`, and must fit the type.
Array to_array(Name name, const Operand& operand, DType type, ir::Place* place);
/// The same, with a number on the default device.
Array to_array(Name name, const Operand& operand, DType type);
/// The same, broadcast to `shape`, on the device of `target`.
Array fitted(Name name, const Operand& operand, DType type, const Shape& shape, const Array& target);

/// Each number becomes an array of `number_shape`, in the type that all the operands have in common.
std::vector<Array> to_arrays(Name name, const detail::Operands& operands, const Shape& number_shape = {});

/// The device of the first array, or else the default one.
ir::Place* place_among(std::span<const Operand> operands);
inline ir::Place* place_among(std::initializer_list<Operand> operands) {
    return place_among(std::span(operands));
}

/// Applies an op to operands that are converted to `type`, except for the condition of `where`.
Array apply(Name name, Op op, DType type, std::span<const Operand> operands);
inline Array apply(Name name, Op op, DType type, std::initializer_list<Operand> operands) {
    return apply(name, op, type, std::span(operands));
}
/// The same, in the type that promotion and the op's rule give.
Array apply(Name name, Op op, std::initializer_list<Operand> operands);
inline Array apply(Op op, std::initializer_list<Operand> operands) {
    return apply(ir::info(op).name, op, operands);
}

}  // namespace vgpu::frontend
