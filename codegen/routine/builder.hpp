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
class Value {
public:
    Value(double number) : real_(number) {}
    template <std::integral Integer>
    Value(Integer number) : real_(static_cast<double>(number)), whole_(static_cast<std::uint64_t>(number)) {}

    bool is_number() const { return builder_ == nullptr; }
    Builder& builder() const;
    const MathTarget& target() const;
    DType type() const;

    /// `other`, as a constant of this value's type if it is a number.
    Value like(Value other) const;
    /// Suggests a name to the printers, which must not be a keyword or a built-in of GLSL or C.
    Value named(std::string name) const;

private:
    friend class Builder;
    Value(Builder& builder, int index) : builder_(&builder), index_(index) {}

    Builder* builder_ = nullptr;
    int index_ = -1;
    double real_ = 0;
    std::uint64_t whole_ = 0;
};

using Values = std::vector<Value>;

/// A formula with a name. A module has one routine for it per type of its first argument, such as `exp_f32`.
struct Helper {
    template <class Formula>
    Helper(std::string stem, Formula function) : name(std::move(stem)) {
        formula = [function](const Values& x) {
            if constexpr (std::is_invocable_v<Formula, Value>) {
                return function(x[0]);
            } else if constexpr (std::is_invocable_v<Formula, Value, Value>) {
                return function(x[0], x[1]);
            } else {
                return function(x[0], x[1], x[2]);
            }
        };
    }

    std::string name;
    std::function<Value(const Values&)> formula;
};

/// Writes one routine of a module. It shares equal instructions and drops those that no result needs.
class Builder {
public:
    Builder(Module& module, const MathTarget& target) : module_(module), target_(target) {}
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    /// Parameters come before all other instructions.
    Value parameter(DType type, std::string name = {});
    /// `value`, as a constant of `type` if it is a number.
    Value typed(Value value, DType type);
    Value emit(Prim prim, DType type, const Values& operands, std::uint64_t immediate = 0);
    Routine finish(std::string name, const Values& results) const;

    /// The number of the module's routine for `helper` on these types, which is built on first use.
    int define(const Helper& helper, const std::vector<DType>& types);
    /// Calls `helper`, or writes it in place if it is so short that a call would read worse.
    Value call(const Helper& helper, const Values& arguments);
    /// `otherwise`, except where `condition` holds. Only there does `helper` run.
    Value call_if(Value condition, Value otherwise, const Helper& helper, const Values& arguments);
    /// A function that the driver supplies.
    Value builtin(const std::string& name, const Values& arguments);

private:
    friend class Value;
    using Key = std::tuple<Prim, DType, std::vector<int>, std::uint64_t, std::string>;

    Value intern(Instruction instruction);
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
Value emit(Prim prim, const Values& operands);

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
/// The machine's own division, which may be inexact: see `MathTarget::exact_division`.
Value operator/(Value a, Value b);
Value operator-(Value a);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator~(Value a);
Value operator<<(Value a, Value count);
Value operator>>(Value a, Value count);
Value operator<(Value a, Value b);
Value operator<=(Value a, Value b);
Value operator>(Value a, Value b);
Value operator>=(Value a, Value b);
Value operator==(Value a, Value b);
Value operator!=(Value a, Value b);

Value multiply_add(Value a, Value b, Value c);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value select(Value condition, Value a, Value b);
Value convert(Value a, DType type);
Value bitcast(Value a, DType type);
/// Keeps a compiler that rearranges float arithmetic from looking into `a`. Free on other targets.
Value opaque(Value a);

Value call(const Helper& helper, const Values& arguments);
Value call_if(Value condition, Value otherwise, const Helper& helper, const Values& arguments);

}  // namespace vgpu::codegen
