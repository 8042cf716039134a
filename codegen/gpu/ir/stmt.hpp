#pragma once

#include <set>

#include "codegen/gpu/ir/expr.hpp"

// The statements and functions of a shader, and the passes over them.

namespace vgpu::codegen::gpu {

struct Stmt {
    enum class Verb : std::uint8_t {
        declare,   ///< A variable, and its value if it has one.
        assign,    ///< A target and a value.
        evaluate,  ///< A call.
        branch,    ///< A condition.
        loop,      ///< The usual number of turns, a condition, and perhaps a counter with its first and next
                   ///< value.
        scope,
        leave,    ///< The innermost loop.
        give,     ///< The function's value.
        barrier,  ///< Waits for the group, and for its writes to shared memory.
        comment,
    };

    Verb verb;
    Exprs operands;
    std::vector<Stmt> body;
    std::vector<Stmt> otherwise;
    std::string text;
};
using Verb = Stmt::Verb;
using Stmts = std::vector<Stmt>;

struct Function {
    std::string name;
    Exprs parameters;
    Stmts body;
    std::string_view text;               ///< For one of the library, in place of the two above.
    std::vector<const Function*> calls;  ///< In that text.
};

/// Calls `visit` for each expression in a block, and for each part of one.
void for_each_expr(const Stmts& block, const std::function<void(const Expr&)>& visit);

/// Removes the variables that nothing reads and the branches and loops that this empties. Returns the others.
std::set<const Variable*> prune(Stmts& block);

/// What `main` needs, itself or through the functions that it calls.
struct Usage {
    explicit Usage(const Function& main) { add(main); }
    void add(const Function& function);

    std::vector<const Function*> functions;  ///< Each after those that it calls.
    std::vector<const Variable*> globals;
    std::set<const Variable*> read;
    std::set<std::string> built_ins;
};

/// The simple instructions that an invocation runs in a block, given the launch.
std::function<std::int64_t(const Arguments&)> cost_of(const Stmts& block);

}  // namespace vgpu::codegen::gpu
