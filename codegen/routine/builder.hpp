#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "codegen/routine/routine.hpp"

namespace vgpu::codegen {

class Builder;

/// An instruction of a routine under construction, or a C++ number. A number has no type of its own, and
/// takes that of the instruction beside it, so that `2 * x + 1` serves every type.
class Expr {
public:
    Expr(double number) : real_(number) {}
    template <std::integral Integer>
    Expr(Integer number) : real_(static_cast<double>(number)), whole_(static_cast<std::uint64_t>(number)) {}

    bool is_number() const { return builder_ == nullptr; }
    Builder& builder() const;
    const MathTarget& target() const;
    DType type() const;

    /// `other`, as a constant of this value's type if it is a number.
    Expr like(Expr other) const;
    /// Suggests a name to the printers, which must not be a keyword or a built-in of GLSL or C.
    Expr named(std::string name) const;

private:
    friend class Builder;
    Expr(Builder& builder, int index) : builder_(&builder), index_(index) {}

    Builder* builder_ = nullptr;
    int index_ = -1;
    double real_ = 0;
    std::uint64_t whole_ = 0;
};

using Values = std::vector<Expr>;

/// A formula with a name. A module has one routine for it per type of its first argument, such as `exp_f32`.
struct Helper {
    template <class Formula>
    Helper(std::string stem, Formula function) : name(std::move(stem)) {
        formula = [function](const Values& x) {
            if constexpr (std::is_invocable_v<Formula, Expr>) {
                return function(x[0]);
            } else if constexpr (std::is_invocable_v<Formula, Expr, Expr>) {
                return function(x[0], x[1]);
            } else {
                return function(x[0], x[1], x[2]);
            }
        };
    }

    std::string name;
    std::function<Expr(const Values&)> formula;
};

/// Writes one routine of a module. It shares equal instructions and drops those that no result needs.
class Builder {
public:
    Builder(Module& module, const MathTarget& target) : module_(module), target_(target) {}
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    /// Parameters come before all other instructions.
    Expr parameter(DType type, std::string name = {});
    /// `value`, as a constant of `type` if it is a number.
    Expr typed(Expr value, DType type);
    Expr emit(Prim prim, DType type, const Values& operands, std::uint64_t immediate = 0);
    Routine finish(std::string name, const Values& results) const;

    /// The number of the module's routine for `helper` on these types, which is built on first use.
    int define(const Helper& helper, const std::vector<DType>& types);
    /// Calls `helper`, or writes it in place if it is so short that a call would read worse.
    Expr call(const Helper& helper, const Values& arguments);
    /// `otherwise`, except where `condition` holds. Only there does `helper` run.
    Expr call_if(Expr condition, Expr otherwise, const Helper& helper, const Values& arguments);
    /// A function that the driver supplies.
    Expr builtin(const std::string& name, const Values& arguments);

private:
    friend class Expr;
    using Key = std::tuple<Prim, DType, std::vector<int>, std::uint64_t, std::string>;

    Expr intern(Instruction instruction);
    std::vector<int> indices_of(const Values& values) const;
    Routine build(const Helper& helper, const std::vector<DType>& types) const;
    int find_helper(const std::string& name) const;
    int add_helper(Routine routine);

    Module& module_;
    MathTarget target_;
    int parameter_count_ = 0;
    std::vector<Instruction> code_;
    std::map<Key, int> known_;
};

/// An instruction whose operands and result have one type. At least one operand is not a number.
Expr emit(Prim prim, const Values& operands);

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
/// The machine's own division, which may be inexact: see `MathTarget::exact_division`.
Expr operator/(Expr a, Expr b);
Expr operator-(Expr a);
Expr operator&(Expr a, Expr b);
Expr operator|(Expr a, Expr b);
Expr operator^(Expr a, Expr b);
Expr operator~(Expr a);
Expr operator<<(Expr a, Expr count);
Expr operator>>(Expr a, Expr count);
Expr operator<(Expr a, Expr b);
Expr operator<=(Expr a, Expr b);
Expr operator>(Expr a, Expr b);
Expr operator>=(Expr a, Expr b);
Expr operator==(Expr a, Expr b);
Expr operator!=(Expr a, Expr b);

Expr multiply_add(Expr a, Expr b, Expr c);
Expr min(Expr a, Expr b);
Expr max(Expr a, Expr b);
Expr select(Expr condition, Expr a, Expr b);
Expr convert(Expr a, DType type);
Expr bitcast(Expr a, DType type);
/// Keeps a compiler that rearranges float arithmetic from looking into `a`. Free on other targets.
Expr opaque(Expr a);

Expr call(const Helper& helper, const Values& arguments);
Expr call_if(Expr condition, Expr otherwise, const Helper& helper, const Values& arguments);

}  // namespace vgpu::codegen
