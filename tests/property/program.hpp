#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <vgpu/vgpu.hpp>

#include "eager.hpp"

/// Programs that run both on the reference's tensors and on the library's arrays, and that can be printed.
namespace property {

using eager::Border, eager::Integers, eager::Pick, eager::Selection, eager::Tensor;
using vgpu::Array, vgpu::DType;

/// What a program saw when it read a variable.
struct Reading {
    std::string name;
    Tensor value;
};

/// The state of a running program. `Value` is `Tensor` or `Array`.
template <class Value>
struct Scope {
    std::map<std::string, Value> variables;
    std::vector<Reading> readings;
    int step = 0;                      ///< Of the loop under way.
    std::optional<Value> traced_step;  ///< Stands for `step` while `iterate` traces a body.
};

/// One generic lambda over a scope, compiled for both kinds of value.
template <template <class> class Result>
class Twin {
public:
    template <class Function>
    explicit Twin(const Function& function) : both_(std::make_shared<const Both>(Both{function, function})) {}

    Result<Tensor> operator()(Scope<Tensor>& scope) const { return both_->eager(scope); }
    Result<Array> operator()(Scope<Array>& scope) const { return both_->lazy(scope); }

private:
    struct Both {
        std::function<Result<Tensor>(Scope<Tensor>&)> eager;
        std::function<Result<Array>(Scope<Array>&)> lazy;
    };
    std::shared_ptr<const Both> both_;  ///< Shared, or each level of an expression would double its size.
};

template <class Value>
using Itself = Value;
template <class Value>
using Nothing = void;
using Formula = Twin<Itself>;
using Action = Twin<Nothing>;

struct Expr {
    std::string text;
    Tensor sample;  ///< The value when the expression was generated.
    Formula formula;

    const Integers& shape() const { return sample.shape; }
    int rank() const { return sample.rank(); }
    DType type() const { return sample.type; }
};

struct Statement {
    std::string text;
    Action action;
    std::set<std::string> changes;  ///< The variables that it may write to.
};
using Program = std::vector<Statement>;

std::set<std::string> changes_of(const Program& program);

template <class Value>
void run(const Program& program, Scope<Value>& scope) {
    for (const Statement& statement : program) statement.action(scope);
}

/// The expression `function(operands...)`.
template <class Function, class... Operands>
Expr call(std::string text, const Function& function, const Operands&... operands) {
    return {std::move(text), function(operands.sample...),
            Formula([function, ... formulas = operands.formula](auto& scope) {
                return function(formulas(scope)...);
            })};
}

/// The statement `function(variable, operands...)`, which changes the variable.
template <class Function, class... Operands>
Statement change(std::string text, const std::string& name, const Function& function,
                 const Operands&... operands) {
    return {std::move(text),
            Action([name, function, ... formulas = operands.formula](auto& scope) {
                function(scope.variables.at(name), formulas(scope)...);
            }),
            {name}};
}

// Text that reads as C++.
std::string text_of(const Program& program, const std::string& indent = "");
std::string text_of(const Integers& list);
std::string text_of(const Selection& selection);
std::string text_of(const std::vector<std::string>& names);

}  // namespace property

// Short generic lambdas of the operands x and y, for `call`.
#define LAMBDA(...) [=](const auto& x) { return __VA_ARGS__; }
#define LAMBDA2(...) [=](const auto& x, const auto& y) { return __VA_ARGS__; }
