#include "ir/kernel/body.hpp"

#include <algorithm>

namespace vgpu::ir {

Bulk Bulk::of(Op op, int rank) {
    const int code = std::max(4, info(op).cost);
    if (op == Op::load || op == Op::iota) return {code, rank + 2};
    if (op == Op::inside || is_update(op)) return {code, 2 * rank};
    return {code, int{op == Op::scalar}};
}

BodyBuilder::BodyBuilder(const Graph& graph, const Cuts& cuts, const Shape& domain)
    : graph_(&graph), cuts_(&cuts), body_{.domain = domain} {}

int BodyBuilder::use(int id, const Index& index) {
    for (const auto& [other, statement] : known_[id]) {
        if (other == index) return statement;
    }
    return (*cuts_)[id] == Cut::none ? compute(id, index) : read(Op::load, id, index);
}

int BodyBuilder::compute(int id, const Index& index) {
    const int statement = expand(id, index);
    known_[id].emplace_back(index, statement);
    if (body_.statements[statement].name.empty()) body_.statements[statement].name = (*graph_)[id].name;
    return statement;
}

int BodyBuilder::expand(int id, const Index& index) {
    const Value& value = (*graph_)[id];
    switch (value.op) {
        case Op::scalar:
            return emit({.op = Op::scalar,
                         .type = value.type,
                         .ref = intern(body_.scalars, {value.slot, value.bits, value.type})});
        case Op::iota: return read(Op::iota, id, index);
        case Op::view:
        case Op::restride: body_.bulk = body_.bulk + Bulk::of(value.op, 0); return operand(value, 0, index);
        case Op::update:
        case Op::overlay: return expand_update(value, index);
        case Op::gather:
            intern(body_.sources, value.operands[0]);
            return emit({Op::gather, value.type, {operand(value, 1, index), -1, -1}, value.operands[0]});
        default: break;
    }
    Statement statement{.op = value.op, .type = value.type};
    for (int k = 0; k < static_cast<int>(value.operands.size()); ++k)
        statement.operands[k] = operand(value, k, index);
    return emit(statement);
}

int BodyBuilder::expand_update(const Value& update, const Index& index) {
    const Box region = region_of(*graph_, update, index, body_.domain);
    if (is_empty(region, rank_of(body_.domain))) return operand(update, 0, index);
    if (region == whole_box(body_.domain)) return operand(update, 1, index);
    const int outside = operand(update, 0, index);
    const int inside = operand(update, 1, index);
    const int test = emit({.op = Op::inside, .type = bool_, .ref = intern(body_.boxes, region)});
    return emit({Op::where, update.type, {test, inside, outside}});
}

int BodyBuilder::read(Op op, int id, const Index& index) {
    const Value& value = (*graph_)[id];
    const Read wanted{op == Op::load ? id : -1, index, address_of(index, value.shape)};
    const auto found = std::ranges::find_if(body_.reads, [&](const Read& other) {
        return other.value == wanted.value && other.index == wanted.index && other.address == wanted.address;
    });
    const auto ref = static_cast<int>(found - body_.reads.begin());
    if (found == body_.reads.end()) body_.reads.push_back(wanted);
    if (op == Op::load) intern(body_.sources, id);
    return emit({.op = op, .type = value.type, .ref = ref});
}

int BodyBuilder::operand(const Value& value, int k, const Index& index) {
    return use(value.operands[k], operand_index(*graph_, value, k, index));
}

int BodyBuilder::emit(const Statement& statement) {
    const std::size_t before = body_.statements.size();
    const int position = intern(body_.statements, statement);
    if (body_.statements.size() > before)
        body_.bulk = body_.bulk + Bulk::of(statement.op, rank_of(body_.domain));
    return position;
}

}  // namespace vgpu::ir
