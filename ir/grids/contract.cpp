#include "ir/grids/contract.hpp"

namespace vgpu::ir {
namespace {

std::vector<int> count_uses(const GridProgram& program) {
    std::vector<int> uses(program.cells.statements.size());
    for (const GridProgram::Output& output : program.outputs) ++uses[output.expression];
    for (const GridProgram::Observed& observed : program.observed) {
        ++uses[observed.expression];
        if (observed.positions >= 0) ++uses[observed.positions];
    }
    for (int number = program.cells.size() - 1; number >= 0; --number) {
        for (const int operand : program.cells.statements[number].operands) {
            if (operand >= 0 && uses[number] > 0) ++uses[operand];
        }
    }
    return uses;
}

}  // namespace

void contract_products(GridProgram& program) {
    const std::vector<int> uses = count_uses(program);
    std::vector<Statement>& statements = program.cells.statements;
    const auto is_product = [&](int number) {
        return statements[statements[number].op == Op::tap ? statements[number].operands[0] : number].op ==
               Op::multiply;
    };
    for (Statement& sum : statements) {
        if ((sum.op != Op::add && sum.op != Op::subtract) || !is_float(sum.type)) continue;
        const int side = is_product(sum.operands[0]) ? 0 : 1;
        const int product = sum.operands[side];
        const int other = sum.operands[1 - side];
        if (statements[product].op != Op::multiply || uses[product] != 1 || !program.cells.varies(product) ||
            is_product(other))
            continue;
        sum.op = sum.op == Op::add ? Op::product_plus : side == 0 ? Op::product_minus : Op::minus_product;
        sum.operands = {statements[product].operands[0], statements[product].operands[1], other};
    }
}

}  // namespace vgpu::ir
