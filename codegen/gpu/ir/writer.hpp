#pragma once

#include <deque>
#include <map>

#include "codegen/gpu/ir/stmt.hpp"

namespace vgpu::codegen::gpu {

struct Argument {
    std::string name;
    Expr value;
    bool is_result = false;  ///< The function sets it.
};

/// Writes a kernel's shader, statement by statement. Globals and functions are made when they are first asked
/// for.
class Writer {
public:
    using Part = std::function<void()>;
    /// Writes a function's body in terms of its parameters, and gives its value if it has one.
    using Definition = std::function<Expr(const Exprs&)>;

    Writer(const ir::Kernel& written, const GlslTarget& device);

    /// The numbers of the group in the launch, and of the invocation in the group.
    const Expr& group() const { return ids_.group; }
    const Expr& local() const { return ids_.local; }
    /// Identifiers from the user's names. All differ, so that names with the same suffix after them do too.
    const std::string& buffer_name(int buffer) const { return names_[buffer]; }
    const std::string& access_name(int access) const { return names_[kernel.buffers.size() + access]; }

    /// Anything outside the functions. Its name stands for it.
    Expr global(Variable variable);
    Expr uniform(std::string name, DType type, std::function<ir::Bits(const Arguments&)> value);
    Expr integer(std::string name, std::function<std::int64_t(const ir::Launch&)> value);
    Expr extent(int axis) { return count("extent" + std::to_string(axis), axis, axis + 1); }
    /// The product of the extents from axis `first` up to axis `last`.
    Expr count(std::string name, int first, int last);

    Expr declare(Variable variable, const Expr& value = {});
    /// Names a value, unless it is a constant or has a name that lasts.
    Expr let(std::string name, const Expr& value);
    /// A value that changes. Floats are added to it in the order given.
    Expr variable(std::string name, const Expr& value);
    void set(const Expr& place, const Expr& value) { add({Verb::assign, {place, value}}); }
    void run(const Expr& call) { add({Verb::evaluate, {call}}); }
    void when(
        const Expr& condition, const Part& then, const Part& otherwise = [] {});
    /// Counts from 0 up to a constant or a uniform.
    void loop(std::string counter, const Expr& turns, const std::function<void(const Expr&)>& body);
    /// `head` gives the condition and the next value for a counter.
    void loop(std::string counter, const Expr& first, const std::function<Exprs(const Expr&)>& head,
              const std::function<void(const Expr&)>& body);
    void repeat_while(const Expr& condition, int usual_turns, const Part& body);
    void leave_if(const Expr& condition) {
        when(condition, [&] { add({Verb::leave}); });
    }
    void barrier() { add({Verb::barrier}); }
    /// One at the start of a function is about the function.
    void comment(std::string text) { add({.verb = Verb::comment, .text = std::move(text)}); }

    /// Calls a function, which is defined once for a name and its arguments' types.
    Expr call(const std::string& name, const std::vector<Argument>& arguments, const Definition& define);
    /// The same for a function of single elements. If an argument has several lanes, it runs for each.
    Expr call_in_lanes(const std::string& name, const std::vector<Argument>& arguments,
                       const Definition& define);
    /// Defines a function unless there is one of that name.
    const Function& function(const std::string& name, const std::function<void(Function&)>& define);
    /// Ends `main`.
    const Function& finish();

    const ir::Kernel& kernel;
    const GlslTarget& target;
    const MathTarget math;
    int invocations;  ///< In a group.

private:
    struct Ids {
        Expr group;
        Expr local;
    };

    void add(Stmt stmt) { block_.push_back(std::move(stmt)); }
    Expr make(Variable variable);
    Stmts collect(const Part& part);
    void declare_ids();

    std::vector<std::string> names_;
    std::deque<Variable> variables_;
    std::map<std::string, Expr> globals_;
    std::map<std::string, Function> functions_;
    std::map<const Function*, std::vector<std::size_t>> taken_;  ///< The arguments that each has a use for.
    Stmts block_;
    Ids ids_;
};

}  // namespace vgpu::codegen::gpu
