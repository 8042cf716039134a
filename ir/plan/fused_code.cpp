#include "ir/plan/fused_code.hpp"

#include <algorithm>

namespace vgpu::ir {

Bulk Bulk::of(Op op, int rank) {
    const int code = std::max(4, info(op).cost);
    if (op == Op::load || op == Op::iota) return {code, rank + 2};
    if (op == Op::inside || is_update(op)) return {code, 2 * rank};
    return {code, int{op == Op::scalar}};
}

Bulk Bulk::of(const Kernel& kernel) {
    Bulk bulk;
    for (const Body& body : kernel.bodies) {
        for (const Statement& statement : body.statements) bulk = bulk + of(statement.op, kernel.rank);
    }
    return bulk;
}

BodyBuilder::BodyBuilder(const Graph& graph, const Cuts& cuts, const Shape& domain)
    : graph_(&graph), cuts_(&cuts), code_{.domain = domain} {}

int BodyBuilder::use(int id, const Index& index) {
    for (const auto& [other, statement] : known_[id]) {
        if (other == index) return statement;
    }
    return (*cuts_)[id] == Cut::none ? compute(id, index) : read(Op::load, id, index);
}

int BodyBuilder::compute(int id, const Index& index) {
    const int statement = expand(id, index);
    known_[id].emplace_back(index, statement);
    if (code_.statements[statement].name.empty()) code_.statements[statement].name = (*graph_)[id].name;
    return statement;
}

int BodyBuilder::expand(int id, const Index& index) {
    const Value& value = (*graph_)[id];
    switch (value.op) {
        case Op::scalar:
            return emit({.op = Op::scalar,
                         .type = value.type,
                         .argument = intern(code_.scalars, {value.slot, value.bits, value.type})});
        case Op::iota: return read(Op::iota, id, index);
        case Op::view:
        case Op::restride: code_.bulk = code_.bulk + Bulk::of(value.op, 0); return operand(value, 0, index);
        case Op::update:
        case Op::overlay: return expand_update(value, index);
        case Op::gather:
            return emit({.op = Op::gather,
                         .type = value.type,
                         .operands = {operand(value, 1, index), -1, -1},
                         .buffer = intern(code_.sources, value.operands[0])});
        default: break;
    }
    Statement statement{.op = value.op, .type = value.type};
    for (int k = 0; k < static_cast<int>(value.operands.size()); ++k)
        statement.operands[k] = operand(value, k, index);
    return emit(statement);
}

int BodyBuilder::expand_update(const Value& update, const Index& index) {
    const Box region = region_of(*graph_, update, index, code_.domain);
    if (is_empty(region, rank_of(code_.domain))) return operand(update, 0, index);
    if (region == whole_box(code_.domain)) return operand(update, 1, index);
    const int outside = operand(update, 0, index);
    const int inside = operand(update, 1, index);
    const int test = emit({.op = Op::inside, .type = bool_, .box = intern(code_.boxes, region)});
    return emit({Op::where, update.type, {test, inside, outside}});
}

int BodyBuilder::read(Op op, int id, const Index& index) {
    const Value& value = (*graph_)[id];
    const Read wanted{op == Op::load ? id : -1, index, address_of(index, value.shape)};
    const auto found = std::ranges::find_if(code_.reads, [&](const Read& other) {
        return other.value == wanted.value && other.index == wanted.index && other.address == wanted.address;
    });
    const auto access = static_cast<int>(found - code_.reads.begin());
    if (found == code_.reads.end()) code_.reads.push_back(wanted);
    if (op == Op::load) intern(code_.sources, id);
    return emit({.op = op, .type = value.type, .access = access});
}

int BodyBuilder::operand(const Value& value, int k, const Index& index) {
    return use(value.operands[k], operand_index(*graph_, value, k, index));
}

int BodyBuilder::emit(const Statement& statement) {
    const std::size_t before = code_.statements.size();
    const int position = intern(code_.statements, statement);
    if (code_.statements.size() > before)
        code_.bulk = code_.bulk + Bulk::of(statement.op, rank_of(code_.domain));
    return position;
}

}  // namespace vgpu::ir
