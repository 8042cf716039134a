#include <algorithm>
#include <map>
#include <utility>

#include "codegen/gpu/ir/stmt.hpp"
#include "ir/base/intern.hpp"

namespace vgpu::codegen::gpu {
namespace {

void for_each_part(const Expr& x, const std::function<void(const Expr&)>& visit) {
    visit(x);
    for (const Expr& operand : x->operands) for_each_part(operand, visit);
}

/// The variable that a statement declares or assigns to, or null.
const Variable* target_of(const Stmt& stmt) {
    if (stmt.verb != Verb::declare && stmt.verb != Verb::assign) return nullptr;
    Expr target = stmt.operands[0];
    while (target->variable == nullptr) target = target->operands[0];
    return target->variable;
}

void add_reads(const Stmts& block, std::set<const Variable*>& read) {
    for (const Stmt& stmt : block) {
        const Variable* target = target_of(stmt);
        for (const Expr& operand : stmt.operands) {
            for_each_part(operand, [&](const Expr& x) {
                // The target comes first, and only that mention of it is no read.
                if (x->variable != nullptr && x->variable != std::exchange(target, nullptr))
                    read.insert(x->variable);
            });
        }
        add_reads(stmt.body, read);
        add_reads(stmt.otherwise, read);
    }
}

bool remove_unread(Stmts& block, const std::set<const Variable*>& read) {
    bool removed = false;
    for (Stmt& stmt : block) {
        removed |= remove_unread(stmt.body, read);
        removed |= remove_unread(stmt.otherwise, read);
    }
    const auto is_idle = [&](const Stmt& stmt) {
        if (const Variable* target = target_of(stmt))
            return target->storage == StorageClass::local && !read.contains(target);
        return (stmt.verb == Verb::branch || stmt.verb == Verb::loop) && stmt.body.empty() &&
               stmt.otherwise.empty();
    };
    return std::erase_if(block, is_idle) > 0 || removed;
}

/// For each product of uniforms, the instructions that run that often.
using Cost = std::map<std::vector<const Variable*>, std::int64_t>;

void add_cost(const Stmts& block, std::int64_t times, const std::vector<const Variable*>& factors,
              Cost& cost) {
    for (const Stmt& stmt : block) {
        for (const Expr& operand : stmt.operands) {
            for_each_part(operand, [&](const Expr& x) {
                if (x->function != nullptr) return add_cost(x->function->body, times, factors, cost);
                const bool is_free =
                    x->operands.empty() || x->form == Form::swizzle || x->form == Form::construct;
                cost[factors] +=
                    is_free ? 0 : times * x->type.lanes * (ir::bytes_of(x->type.element) == 8 ? 4 : 1);
            });
        }
        const Expr turns = stmt.verb == Verb::loop ? stmt.operands[0] : 1;
        std::vector<const Variable*> inner = factors;
        if (turns->variable != nullptr) inner.push_back(turns->variable);
        add_cost(stmt.body, turns->variable != nullptr ? times : times * static_cast<int>(turns->bits), inner,
                 cost);
    }
}

}  // namespace

void for_each_expr(const Stmts& block, const std::function<void(const Expr&)>& visit) {
    for (const Stmt& stmt : block) {
        for (const Expr& operand : stmt.operands) for_each_part(operand, visit);
        for_each_expr(stmt.body, visit);
        for_each_expr(stmt.otherwise, visit);
    }
}

std::set<const Variable*> prune(Stmts& block) {
    std::set<const Variable*> read;
    do {
        read.clear();
        add_reads(block, read);
    } while (remove_unread(block, read));
    return read;
}

void Usage::add(const Function& function) {
    if (std::ranges::count(functions, &function) > 0) return;
    for (const Function* called : function.calls) add(*called);
    for_each_expr(function.body, [&](const Expr& x) {
        if (x->function != nullptr) add(*x->function);
        if (x->form == Form::built_in) built_ins.insert(x->text);
        if (x->variable != nullptr && x->variable->storage >= StorageClass::global)
            ir::intern<const Variable*>(globals, x->variable);
    });
    add_reads(function.body, read);
    functions.push_back(&function);
}

std::function<std::int64_t(const Arguments&)> cost_of(const Stmts& block) {
    Cost cost;
    add_cost(block, 1, {}, cost);
    std::vector<std::pair<std::int64_t, std::vector<decltype(Variable::value)>>> terms;
    for (const auto& [factors, instructions] : cost) {
        terms.push_back({instructions, {}});
        for (const Variable* factor : factors) terms.back().second.push_back(factor->value);
    }
    return [terms](const Arguments& arguments) {
        std::int64_t sum = 0;
        for (const auto& [instructions, factors] : terms) {
            std::int64_t product = instructions;
            for (const auto& factor : factors) product *= static_cast<std::int64_t>(factor(arguments, 0));
            sum += product;
        }
        return sum;
    };
}

}  // namespace vgpu::codegen::gpu
