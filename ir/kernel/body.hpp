#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "ir/graph/operation.hpp"

// What a kernel computes at one point of its domain.

namespace vgpu::ir {

/// One value of a body. Beside the elementwise ops there are:
///   load    the element at `access`             iota     the address of `access`
///   scalar  scalar argument `argument`          inside   whether the point lies in `box`
///   tap     a stencil's tap `tap`               product  the element of a matrix product
///   gather  the element of `buffer` at the position in operand 0, clamped to the buffer
///   transformed  the real or, if `tap` is 1, the imaginary part of a term of a Fourier transform
///   term    what the point gave to an earlier body's total in `buffer`
struct Statement {
    Op op = Op::load;
    DType type = float32;
    std::array<int, 3> operands{-1, -1, -1};
    int access = -1;
    int buffer = -1;
    int argument = -1;
    int box = -1;
    int tap = -1;
    std::string_view name;  ///< As in `Value`.

    bool is_leaf() const { return operands[0] < 0; }

    friend bool operator==(const Statement& a, const Statement& b) {
        return a.operands[0] == b.operands[0] && a.op == b.op && a.type == b.type &&
               a.operands == b.operands && a.access == b.access && a.buffer == b.buffer &&
               a.argument == b.argument && a.box == b.box && a.tap == b.tap;
    }
};

struct Store {
    int value = -1;  ///< A statement.
    int buffer = -1;
    int access = -1;              ///< For a value that is stored at each point.
    int position = -1;            ///< For a scatter: a statement. Positions outside the buffer are skipped.
    Op combine = no_combination;  ///< As in `Operation`.

    bool is_total() const { return access < 0 && position < 0 && combine != no_combination; }
};

struct Body {
    std::vector<Statement> statements;
    std::vector<Store> stores;  ///< The totals come first.
};

/// Removes the statements that no store needs.
void drop_dead_statements(Body& body);

/// Replaces each operand with its entry in `numbers`.
void renumber_operands(Statement& statement, const std::vector<int>& numbers);

/// The simple instructions that one point costs.
int cost_of(const Body& body);

}  // namespace vgpu::ir
