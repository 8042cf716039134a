#pragma once

#include "dice.hpp"
#include "program.hpp"

namespace property {

/// What a program computes with.
enum class Numbers : std::uint8_t {
    whole,   ///< Small whole numbers in every type, so that most results are exact.
    full,    ///< Floats that use every digit, and large integers.
    real,    ///< As `full`, with data of float64 alone, for finite differences.
    smooth,  ///< float64 at the zeros and ties of small whole numbers, in functions that have no kink there.
};

/// A program that is being generated. The reference runs each statement as it is added, so that the next can
/// depend on the shapes and types so far.
struct Draft {
    void add(Statement statement);
    /// Adds `name = value` for a new name, and gives the variable.
    Expr define(const Expr& value);
    /// Defines a variable of random whole numbers from `low` to `high`, or of the program's kind of numbers.
    Expr input(const Integers& shape, DType type, int low, int high);
    Expr input(const Integers& shape, DType type);
    Expr variable(const std::string& name) const;
    std::vector<std::string> names() const;
    /// Adds statements that drop the variables which `outer` does not have.
    void drop_all_but(const Draft& outer);

    /// Decides what the program does. A replay of the program throws the same numbers here.
    Dice form;
    /// Decides offsets, scalars, data and which copies are held. A replay throws other numbers here.
    Dice detail;
    /// The extents that shapes are made of. They are few, so that shapes often agree.
    Integers extents;
    /// The most elements that an array is meant to have.
    std::int64_t size_limit = 0;
    Numbers numbers = Numbers::whole;
    /// How many loops the next statement is in. No shape may depend on values there.
    int nesting = 0;

    Program program;
    Scope<Tensor> scope;
    int defined = 0;
};

/// The number of elements, were no axis empty. Reducing an empty axis can make an array that large.
std::int64_t bulk(Integers shape);

// expressions.cpp
Expr random_input(Draft& draft);
/// An expression of up to `depth` operations on the variables so far.
Expr random_expr(Draft& draft, int depth);
/// An expression of exactly this shape and type, made from variables that are large enough if there are any.
Expr random_like(Draft& draft, const Integers& shape, DType type, int depth);
/// An expression that broadcasts to `shape`.
Expr random_operand(Draft& draft, const Integers& shape, DType type, int depth);
/// An elementwise operation on two expressions of one type, with a result of that type.
Expr random_arithmetic(Draft& draft, const Expr& a, const Expr& b);
Selection random_selection(Draft& draft, const Integers& shape);
/// The same selection from other starts.
Selection moved(Draft& draft, Selection selection, const Integers& shape);
/// A mask of the leading axes of `shape`, or positions along its first axis.
Expr random_index(Draft& draft, const Integers& shape);

// loops.cpp
/// Adds a loop, and the fields that it works on.
void add_loop(Draft& draft);

// generator.cpp
struct Recipe {
    int seed = 0;
    /// 0 is the program, 1 has other details, and 2 has other extents too.
    int replay = 0;
    std::int64_t size_limit = 0;
};
/// Statements of every kind, and then a reading of each variable.
Draft generate_program(const Recipe& recipe);
/// The same, for a loop with a few statements around it.
Draft generate_loop(const Recipe& recipe);

/// Statements on float64 parameters.
struct Function {
    Scope<Tensor> parameters;
    Program body;
};
Function generate_function(const Recipe& recipe);

}  // namespace property
