#include "codegen/routine/builder.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codegen/text/spelling.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen {
namespace {

constexpr int longest_inlined = 3;

std::string routine_name(const Helper& helper, DType type) {
    return helper.name + '_' + (type == bool_ ? "bool" : short_name(type));
}

std::vector<DType> types_of(const Values& values) {
    std::vector<DType> types(values.size());
    std::ranges::transform(values, types.begin(), &Expr::type);
    return types;
}

bool is_short(const Routine& routine) {
    const auto computes = [](const Instruction& instruction) { return !instruction.operands.empty(); };
    return std::ranges::count_if(routine.code, computes) <= longest_inlined;
}

/// The operands, with each number made a constant of the others' type.
Values unified(Values operands) {
    const auto found = std::ranges::find_if_not(operands, &Expr::is_number);
    ensure(found != operands.end(), "a formula combines numbers of no type");
    const Expr model = *found;
    for (Expr& operand : operands) operand = model.like(operand);
    return operands;
}

Expr compare(Prim prim, Expr a, Expr b) {
    const Values operands = unified({a, b});
    return operands[0].builder().emit(prim, bool_, operands);
}

Expr shift(Prim prim, Expr a, Expr count) {
    Builder& builder = a.builder();
    const Expr places = count.is_number() ? builder.typed(count, uint32) : convert(count, uint32);
    return builder.emit(prim, a.type(), {a, places});
}

}  // namespace

Builder& Expr::builder() const {
    if (builder_ == nullptr) internal_error("a formula needs the type of a plain number");
    return *builder_;
}

const MathTarget& Expr::target() const { return builder().target_; }

DType Expr::type() const { return builder().code_[index_].type; }

Expr Expr::like(Expr other) const { return builder().typed(other, type()); }

Expr Expr::named(std::string name) const {
    Instruction& instruction = builder().code_[index_];
    if (instruction.prim != Prim::builtin) instruction.name = std::move(name);  // Its name is its function.
    return *this;
}

Expr Builder::parameter(DType type, std::string name) {
    ensure(std::ssize(code_) == parameter_count_, "a parameter follows other instructions");
    return emit(Prim::parameter, type, {}, parameter_count_++).named(std::move(name));
}

Expr Builder::typed(Expr value, DType type) {
    if (!value.is_number()) {
        ensure(value.type() == type, "a formula mixes types");
        return value;
    }
    ir::Bits bits = value.whole_;
    if (type == float32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(value.real_));
    if (type == float64) bits = std::bit_cast<std::uint64_t>(value.real_);
    if (ir::bytes_of(type) == 4) bits = static_cast<std::uint32_t>(bits);
    return emit(Prim::constant, type, {}, bits);
}

Expr Builder::emit(Prim prim, DType type, const Values& operands, std::uint64_t immediate) {
    return intern({prim, type, indices_of(operands), immediate});
}

Routine Builder::finish(std::string name, const Values& results) const {
    Routine routine{std::move(name), parameter_count_, {}, indices_of(results)};
    std::vector<bool> live(code_.size());
    std::fill_n(live.begin(), parameter_count_, true);
    for (const int result : routine.results) live[result] = true;
    for (std::size_t i = code_.size(); i-- > 0;) {
        if (!live[i]) continue;
        for (const int operand : code_[i].operands) live[operand] = true;
    }

    std::vector<int> place(code_.size());
    for (std::size_t i = 0; i < code_.size(); ++i) {
        if (!live[i]) continue;
        place[i] = static_cast<int>(routine.code.size());
        for (int& operand : routine.code.emplace_back(code_[i]).operands) operand = place[operand];
    }
    for (int& result : routine.results) result = place[result];
    return routine;
}

int Builder::define(const Helper& helper, const std::vector<DType>& types) {
    const int number = find_helper(routine_name(helper, types[0]));
    return number >= 0 ? number : add_helper(build(helper, types));
}

Expr Builder::call(const Helper& helper, const Values& arguments) {
    int number = find_helper(routine_name(helper, arguments[0].type()));
    if (number < 0) {
        Routine routine = build(helper, types_of(arguments));
        if (is_short(routine)) return helper.formula(arguments);
        number = add_helper(std::move(routine));
    }
    const Routine& routine = module_.helpers[number];
    return emit(Prim::call, routine.code[routine.results[0]].type, arguments, number);
}

Expr Builder::call_if(Expr condition, Expr otherwise, const Helper& helper, const Values& arguments) {
    Values operands{condition, otherwise};
    for (const Expr& argument : arguments) operands.push_back(argument);
    return emit(Prim::call_if, otherwise.type(), operands, define(helper, types_of(arguments)));
}

Expr Builder::builtin(const std::string& name, const Values& arguments) {
    return intern({Prim::builtin, float32, indices_of(arguments), 0, name});
}

Expr Builder::intern(Instruction instruction) {
    Key key{instruction.prim, instruction.type, instruction.operands, instruction.immediate,
            instruction.name};
    const auto [entry, is_new] = known_.try_emplace(std::move(key), static_cast<int>(code_.size()));
    if (is_new) code_.push_back(std::move(instruction));
    return {*this, entry->second};
}

std::vector<int> Builder::indices_of(const Values& values) const {
    std::vector<int> indices;
    for (const Expr& value : values) {
        ensure(value.builder_ == this, "a formula uses a value of another routine");
        indices.push_back(value.index_);
    }
    return indices;
}

Routine Builder::build(const Helper& helper, const std::vector<DType>& types) const {
    constexpr std::array names{"x", "y", "z"};
    Builder builder(module_, target_);
    Values parameters;
    parameters.reserve(types.size());
    for (const DType type : types) parameters.push_back(builder.parameter(type, names.at(parameters.size())));
    return builder.finish(routine_name(helper, types[0]), {helper.formula(parameters)});
}

int Builder::find_helper(const std::string& name) const {
    const auto found = std::ranges::find(module_.helpers, name, &Routine::name);
    return found == module_.helpers.end() ? -1 : static_cast<int>(found - module_.helpers.begin());
}

int Builder::add_helper(Routine routine) {
    module_.helpers.push_back(std::move(routine));
    return static_cast<int>(module_.helpers.size()) - 1;
}

Expr emit(Prim prim, const Values& operands) {
    const Values typed = unified(operands);
    return typed[0].builder().emit(prim, typed[0].type(), typed);
}

Expr operator+(Expr a, Expr b) { return emit(Prim::add, {a, b}); }
Expr operator-(Expr a, Expr b) { return emit(Prim::subtract, {a, b}); }
Expr operator*(Expr a, Expr b) { return emit(Prim::multiply, {a, b}); }
Expr operator/(Expr a, Expr b) { return emit(Prim::divide, {a, b}); }
Expr operator-(Expr a) { return emit(Prim::negate, {a}); }
Expr operator&(Expr a, Expr b) { return emit(Prim::bit_and, {a, b}); }
Expr operator|(Expr a, Expr b) { return emit(Prim::bit_or, {a, b}); }
Expr operator^(Expr a, Expr b) { return emit(Prim::bit_xor, {a, b}); }
Expr operator~(Expr a) { return emit(Prim::bit_not, {a}); }
Expr operator<<(Expr a, Expr count) { return shift(Prim::shift_left, a, count); }
Expr operator>>(Expr a, Expr count) { return shift(Prim::shift_right, a, count); }
Expr operator<(Expr a, Expr b) { return compare(Prim::less, a, b); }
Expr operator<=(Expr a, Expr b) { return compare(Prim::less_equal, a, b); }
Expr operator>(Expr a, Expr b) { return b < a; }
Expr operator>=(Expr a, Expr b) { return b <= a; }
Expr operator==(Expr a, Expr b) { return compare(Prim::equal, a, b); }
Expr operator!=(Expr a, Expr b) { return compare(Prim::not_equal, a, b); }

Expr multiply_add(Expr a, Expr b, Expr c) { return emit(Prim::multiply_add, {a, b, c}); }
Expr min(Expr a, Expr b) { return emit(Prim::min, {a, b}); }
Expr max(Expr a, Expr b) { return emit(Prim::max, {a, b}); }

Expr select(Expr condition, Expr a, Expr b) {
    const Values choices = unified({a, b});
    return condition.builder().emit(Prim::select, choices[0].type(), {condition, choices[0], choices[1]});
}

Expr convert(Expr a, DType type) { return a.type() == type ? a : a.builder().emit(Prim::convert, type, {a}); }
Expr bitcast(Expr a, DType type) { return a.type() == type ? a : a.builder().emit(Prim::bitcast, type, {a}); }
Expr opaque(Expr a) { return a.target().keeps_order ? a : emit(Prim::opaque, {a}); }

Expr call(const Helper& helper, const Values& arguments) {
    return arguments[0].builder().call(helper, arguments);
}

Expr call_if(Expr condition, Expr otherwise, const Helper& helper, const Values& arguments) {
    return condition.builder().call_if(condition, otherwise, helper, arguments);
}

}  // namespace vgpu::codegen
