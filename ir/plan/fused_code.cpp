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
    if (const auto latest = latest_known_.find(id); latest != latest_known_.end()) {
        for (int k = latest->second; k >= 0; k = known_[k].earlier) {
            if (known_[k].index == index) return known_[k].statement;
        }
    }
    return (*cuts_)[id] == Cut::none ? compute(id, index) : read(Op::load, id, index);
}

int BodyBuilder::compute(int id, const Index& index) {
    const int statement = expand(id, index);
    int& latest = latest_known_.try_emplace(id, -1).first->second;
    known_.push_back({id, index, statement, std::exchange(latest, static_cast<int>(known_.size()))});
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
    // An equal statement would come after its operands too.
    std::vector<Statement>& statements = code_.statements;
    const auto known = std::find(statements.begin() + (std::ranges::max(statement.operands) + 1),
                                 statements.end(), statement);
    if (known != statements.end()) return static_cast<int>(known - statements.begin());
    statements.push_back(statement);
    code_.bulk = code_.bulk + Bulk::of(statement.op, rank_of(code_.domain));
    return static_cast<int>(statements.size()) - 1;
}

BodyBuilder::Mark BodyBuilder::mark() const {
    return {code_.statements.size(), code_.reads.size(), code_.boxes.size(), code_.scalars.size(),
            code_.sources.size(),    known_.size(),      code_.bulk};
}

void BodyBuilder::undo_to(const Mark& mark) {
    code_.statements.resize(mark.statements);
    code_.reads.resize(mark.reads);
    code_.boxes.resize(mark.boxes);
    code_.scalars.resize(mark.scalars);
    code_.sources.resize(mark.sources);
    code_.bulk = mark.bulk;
    for (; known_.size() > mark.known; known_.pop_back())
        latest_known_[known_.back().value] = known_.back().earlier;
}

}  // namespace vgpu::ir
