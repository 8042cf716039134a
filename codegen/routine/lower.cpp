#include "codegen/routine/lower.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "codegen/math/casts.hpp"
#include "codegen/math/formulas.hpp"
#include "codegen/routine/builder.hpp"
#include "codegen/text/identifier.hpp"

namespace vgpu::codegen {
namespace {

using ir::Op;
using ir::Statement;

/// Whether a result can leave the range of a narrow integer type that holds the operands.
bool can_overflow(Op op) {
    switch (op) {
        case Op::remainder:
        case Op::fmod:
        case Op::maximum:
        case Op::minimum:
        case Op::sign:
        case Op::bitwise_and:
        case Op::bitwise_or:
        case Op::bitwise_xor:
        case Op::right_shift: return false;
        default: return true;
    }
}

/// Gives `formula` operands of `type`, which may be narrower than the registers that hold them.
template <class Formula>
Expr compute(Op op, DType type, Values operands, const Formula& formula) {
    for (Expr& operand : operands) operand = math::widen(operand, type);
    const Expr result = formula(op, operands);
    if (result.type() == bool_ || (ir::is_integer(type) && !can_overflow(op))) return result;
    return math::narrow(result, type);
}

/// Whether the low bits of a result depend only on the low bits of the operands.
bool is_modular(Op op) {
    return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::negative;
}

/// For each statement, whether its readers can do with bits beyond its type's left as they fall.
std::vector<bool> find_loose_integers(const ir::Body& body) {
    std::vector<bool> is_loose;
    for (const Statement& statement : body.statements) {
        is_loose.push_back(ir::is_integer(statement.type) && is_modular(statement.op));
        for (const int operand : statement.operands) {
            if (operand >= 0 && !is_modular(statement.op)) is_loose[operand] = false;
        }
    }
    for (const ir::Store& store : body.stores) is_loose[store.value] = false;
    return is_loose;
}

bool is_sum(Op op) { return op == Op::add || op == Op::subtract || op == Op::negative; }
bool is_product(Op op) { return op == Op::multiply || op == Op::divide; }

/// Whether algebra could cancel operand `k` against the other, as in x - x, x == x or (a + b) - a.
bool cancels(const ir::Body& body, const Statement& statement, int k) {
    const Op op = statement.op;
    if (ir::info(op).arity != 2) return false;
    const int other = statement.operands[1 - k];
    if (statement.operands[k] == other) {
        return k == 0 &&
               (op == Op::subtract || op == Op::divide || ir::info(op).rule == ir::TypeRule::predicate);
    }
    const Statement& inner = body.statements[statement.operands[k]];
    if (std::ranges::find(inner.operands, other) == inner.operands.end()) return false;
    if (is_sum(op) && is_sum(inner.op)) return op != Op::add || inner.op != Op::add;
    return is_product(op) && is_product(inner.op) && op != inner.op;
}

/// An op on float32, with the rounding that compensated sums rely on and the NaN of inf - inf kept.
Expr compute_as_written(const ir::Body& body, const Statement& statement, Values operands) {
    bool guarded = false;
    for (int k = 0; k < std::ssize(operands); ++k) {
        if (!cancels(body, statement, k)) continue;
        operands[k] = opaque(operands[k]);
        guarded = true;
    }
    const bool hides_sign = operands[0].target().loses_signs;
    if (hides_sign && statement.op == Op::negative) return opaque(-operands[0]);
    const Expr result = hides_sign && statement.op == Op::subtract ? operands[0] + opaque(-operands[1])
                                                                   : math::apply(statement.op, operands);
    return guarded && is_sum(statement.op) ? opaque(result) : result;
}

Expr lower_statement(const ir::Body& body, const Statement& statement, const Values& values, bool is_loose) {
    Values operands;
    for (const int operand : statement.operands) {
        if (operand >= 0) operands.push_back(values[operand]);
    }
    if (is_loose) return math::apply(statement.op, operands);
    const DType from = body.statements[statement.operands[0]].type;
    const DType to = statement.type;
    switch (statement.op) {
        case Op::gather:
            return operands[0].builder().emit(Prim::lookup, transfer_type(to), operands, statement.buffer);
        case Op::cast: return math::astype(operands[0], from, to);
        case Op::bitcast: return math::reinterpret(operands[0], to);
        case Op::where: return select(operands[0], operands[1], operands[2]);
        default: break;
    }
    if (from != float32 && from != float16) return compute(statement.op, from, operands, math::apply);
    return compute(statement.op, from, operands, [&](Op /*op*/, const Values& widened) {
        return compute_as_written(body, statement, widened);
    });
}

}  // namespace

bool suits_narrow_registers(const ir::Body& body) {
    using enum Op;
    constexpr std::array plain{cast,      where, maximum,    minimum,     abs,        sign,        equal,
                               not_equal, less,  less_equal, bitwise_and, bitwise_or, bitwise_xor, invert};
    return std::ranges::all_of(body.statements, [&](const Statement& statement) {
        return ir::bytes_of(statement.type) < 4 && statement.type != float16 &&
               (statement.is_leaf() || is_modular(statement.op) ||
                std::ranges::count(plain, statement.op) > 0);
    });
}

LoweredBody lower(const ir::Body& body, const MathTarget& target) {
    LoweredBody lowered;
    Builder builder(lowered.module, target);
    Values values(body.statements.size(), 0);
    for (int i = 0; i < std::ssize(body.statements); ++i) {
        if (!body.statements[i].is_leaf()) continue;
        values[i] = builder.parameter(target.register_type(body.statements[i].type));
        lowered.leaves.push_back(i);
    }
    const std::vector<bool> is_loose = find_loose_integers(body);
    for (int i = 0; i < std::ssize(body.statements); ++i) {
        const Statement& statement = body.statements[i];
        if (statement.is_leaf()) continue;
        values[i] = lower_statement(body, statement, values, is_loose[i]);
        if (!statement.name.empty()) values[i].named(identifier(statement.name));
    }

    Values results;
    for (const ir::Store& store : body.stores) results.push_back(values[store.value]);
    for (const ir::Store& store : body.stores) {
        if (store.position >= 0) results.push_back(values[store.position]);
    }
    lowered.module.main = builder.finish("body", results);
    return lowered;
}

int add_combiner(Module& module, Op combine, DType type, const MathTarget& target) {
    // Narrow types share a register type, so the name has to tell them apart.
    const std::string prefix = type == transfer_type(type) ? "combine_" : "combine_" + to_string(type) + '_';
    const Helper combiner(prefix + std::string(ir::info(combine).name), [=](Expr a, Expr b) {
        return compute(combine, type, {a, b}, math::apply);
    });
    const int number = Builder(module, target).define(combiner, {transfer_type(type), transfer_type(type)});
    const std::vector<Instruction>& code = module.helpers[number].code;
    const bool only_calls =
        code.size() == 3 && code[2].prim == Prim::call && code[2].operands == std::vector{0, 1};
    return only_calls ? static_cast<int>(code[2].immediate) : number;
}

}  // namespace vgpu::codegen
