#include "ir/grids/cells.hpp"

#include "ir/base/intern.hpp"

namespace vgpu::ir {

int Cells::add(const Statement& statement, Facts facts) {
    const auto& [op, type, operands, access, buffer, argument, box, tap, name] = statement;
    const auto [entry, is_new] =
        known_.try_emplace({static_cast<int>(op), static_cast<int>(type), operands[0], operands[1],
                            operands[2], access, buffer, argument, box, tap},
                           size());
    if (!is_new) return entry->second;
    for (const int operand : operands) {
        if (operand < 0) continue;
        facts.varies |= varies(operand);
        facts.coordinates |= op == Op::tap ? 0 : coordinates_used(operand);
    }
    statements.push_back(statement);
    facts_.push_back(facts);
    return entry->second;
}

int Cells::apply(Op op, DType type, std::array<int, 3> operands) {
    // This is how the two pieces of a `roll` become one tap.
    if (op == Op::where && operands[1] == operands[2]) return operands[1];
    return add({op, type, operands}, {});
}

int Cells::scalar(const ScalarSource& source) {
    return add({.op = Op::scalar, .type = source.type, .argument = intern(scalars, source)}, {});
}

int Cells::read(DType type, const CellRead& source) {
    unsigned axes = 0;
    for (int d = 0; d < max_grid_rank; ++d) axes |= source.address.strides[d] != 0 ? 1U << d : 0;
    return add({.op = source.array < 0 ? Op::iota : Op::load, .type = type, .access = intern(reads, source)},
               {axes != 0, source.is_plane ? 0 : axes});
}

int Cells::gather(DType type, int array, int position) {
    return add({.op = Op::gather, .type = type, .operands = {position, -1, -1}, .buffer = array}, {});
}

int Cells::inside(const Box& box, unsigned bounded) {
    return add({.op = Op::inside, .type = bool_, .box = intern(boxes, box)}, {true, bounded});
}

int Cells::shifted(int source, GridVector shift) {
    if (const Statement& inner = statements[source]; inner.op == Op::tap) {
        for (int d = 0; d < max_grid_rank; ++d) shift[d] += shifts[inner.tap][d];
        source = inner.operands[0];
    }
    if (shift == GridVector{} || !varies(source)) return source;
    return add({.op = Op::tap,
                .type = statements[source].type,
                .operands = {source, -1, -1},
                .tap = intern(shifts, shift)},
               {});
}

}  // namespace vgpu::ir
