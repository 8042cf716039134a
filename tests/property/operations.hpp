#pragma once

#include "program.hpp"

/// The expressions and statements that programs are built from. Nothing here is random.
namespace property {

/// Data that is uploaded.
Expr literal(const Tensor& data);
/// Arrays that are computed from nothing.
Expr filled(const Integers& shape, int value, DType type);
Expr counting(std::int64_t count);

enum class Binary : std::uint8_t {
    // For every type.
    add,
    multiply,
    maximum,
    minimum,
    less,
    greater_equal,
    equal,
    // Not for bool.
    subtract,
    remainder,
    floor_divide,
    // Not for floats.
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    // Only for floats.
    divide,
    pow,
    hypot,
    atan2,
    logaddexp,
};
Expr binary(Binary op, const Expr& a, const Expr& b);
/// With a C++ scalar, which must fit the type.
Expr binary(Binary op, const Expr& a, double b);

template <class Operand>
Expr operator+(const Expr& a, const Operand& b) {
    return binary(Binary::add, a, b);
}
template <class Operand>
Expr operator-(const Expr& a, const Operand& b) {
    return binary(Binary::subtract, a, b);
}
template <class Operand>
Expr operator*(const Expr& a, const Operand& b) {
    return binary(Binary::multiply, a, b);
}
template <class Operand>
Expr operator%(const Expr& a, const Operand& b) {
    return binary(Binary::remainder, a, b);
}

enum class Unary : std::uint8_t { negative, abs, floor, sin, tanh, exp, log, sigmoid };
Expr unary(Unary op, const Expr& a);
Expr choice(const Expr& condition, const Expr& a, const Expr& b);
Expr cast(const Expr& a, DType type);
/// a + (step % 97) * scale, for the step of the loop under way.
Expr plus_step(const Expr& a, double scale);
/// Random bools that differ in each step of the loop under way, which is in no other. The reference takes
/// them from a loop of the library's that does nothing else.
Expr coins(const Integers& shape, int seed, int steps, bool traced);

Expr selected(const Expr& a, const Selection& selection);
Expr selected(const Expr& a, const Expr& index);
Expr reshaped(const Expr& a, const Integers& shape);
Expr flipped(const Expr& a, int axis);
Expr rolled(const Expr& a, int shift, int axis);
Expr bordered(const Expr& a, int width, Border border, int value);

enum class Reduction : std::uint8_t { sum, any, all, max, min, prod };
Expr reduced(Reduction op, const Expr& a, const Integers& axes);

Statement assignment(const std::string& name, const Expr& value);
Statement assignment(const std::string& name, const Selection& target, const Expr& value);
Statement assignment(const std::string& name, const Selection& target, int value);
Statement assignment(const std::string& name, const Expr& index, const Expr& value);
Statement increment(const std::string& name, const Selection& target, const Expr& value);
Statement drop(const std::string& name);
Statement evaluation(const std::vector<std::string>& names);
Statement reading(const std::string& name);

/// A statement of a plain loop that runs on one step in every `period`.
Statement periodically(int period, const Statement& statement);
Statement plain_loop(int steps, const Program& body);
/// `vg::iterate` over the variables `state`, with the step number if `numbered`.
Statement traced_loop(int steps, const Program& body, const std::vector<std::string>& state, bool numbered);

}  // namespace property
