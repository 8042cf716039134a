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
    std::ranges::transform(values, types.begin(), &Value::type);
    return types;
}

bool is_short(const Routine& routine) {
    const auto computes = [](const Instruction& instruction) { return !instruction.operands.empty(); };
    return std::ranges::count_if(routine.code, computes) <= longest_inlined;
}

/// The operands, with each number made a constant of the others' type.
Values unified(Values operands) {
    const auto found = std::ranges::find_if_not(operands, &Value::is_number);
    ensure(found != operands.end(), "a formula combines numbers of no type");
    const Value model = *found;
    for (Value& operand : operands) operand = model.like(operand);
    return operands;
}

Value compare(Prim prim, Value a, Value b) {
    const Values operands = unified({a, b});
    return operands[0].builder().emit(prim, bool_, operands);
}

Value shift(Prim prim, Value a, Value count) {
    Builder& builder = a.builder();
    const Value places = count.is_number() ? builder.typed(count, uint32) : convert(count, uint32);
    return builder.emit(prim, a.type(), {a, places});
}

}  // namespace

Builder& Value::builder() const {
    if (builder_ == nullptr) internal_error("a formula needs the type of a plain number");
    return *builder_;
}

const MathTarget& Value::target() const { return builder().target_; }

DType Value::type() const { return builder().code_[index_].type; }

Value Value::like(Value other) const { return builder().typed(other, type()); }

Value Value::named(std::string name) const {
    Instruction& instruction = builder().code_[index_];
    if (instruction.prim != Prim::builtin) instruction.name = std::move(name);  // Its name is its function.
    return *this;
}

Value Builder::parameter(DType type, std::string name) {
    ensure(std::ssize(code_) == parameter_count_, "a parameter follows other instructions");
    return emit(Prim::parameter, type, {}, parameter_count_++).named(std::move(name));
}

Value Builder::typed(Value value, DType type) {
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

Value Builder::emit(Prim prim, DType type, const Values& operands, std::uint64_t immediate) {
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

Value Builder::call(const Helper& helper, const Values& arguments) {
    int number = find_helper(routine_name(helper, arguments[0].type()));
    if (number < 0) {
        Routine routine = build(helper, types_of(arguments));
        if (is_short(routine)) return helper.formula(arguments);
        number = add_helper(std::move(routine));
    }
    const Routine& routine = module_.helpers[number];
    return emit(Prim::call, routine.code[routine.results[0]].type, arguments, number);
}

Value Builder::call_if(Value condition, Value otherwise, const Helper& helper, const Values& arguments) {
    Values operands{condition, otherwise};
    for (const Value& argument : arguments) operands.push_back(argument);
    return emit(Prim::call_if, otherwise.type(), operands, define(helper, types_of(arguments)));
}

Value Builder::builtin(const std::string& name, const Values& arguments) {
    return intern({Prim::builtin, float32, indices_of(arguments), 0, name});
}

Value Builder::intern(Instruction instruction) {
    Key key{instruction.prim, instruction.type, instruction.operands, instruction.immediate,
            instruction.name};
    const auto [entry, is_new] = known_.try_emplace(std::move(key), static_cast<int>(code_.size()));
    if (is_new) code_.push_back(std::move(instruction));
    return {*this, entry->second};
}

std::vector<int> Builder::indices_of(const Values& values) const {
    std::vector<int> indices;
    for (const Value& value : values) {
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

Value emit(Prim prim, const Values& operands) {
    const Values typed = unified(operands);
    return typed[0].builder().emit(prim, typed[0].type(), typed);
}

Value operator+(Value a, Value b) { return emit(Prim::add, {a, b}); }
Value operator-(Value a, Value b) { return emit(Prim::subtract, {a, b}); }
Value operator*(Value a, Value b) { return emit(Prim::multiply, {a, b}); }
Value operator/(Value a, Value b) { return emit(Prim::divide, {a, b}); }
Value operator-(Value a) { return emit(Prim::negate, {a}); }
Value operator&(Value a, Value b) { return emit(Prim::bit_and, {a, b}); }
Value operator|(Value a, Value b) { return emit(Prim::bit_or, {a, b}); }
Value operator^(Value a, Value b) { return emit(Prim::bit_xor, {a, b}); }
Value operator~(Value a) { return emit(Prim::bit_not, {a}); }
Value operator<<(Value a, Value count) { return shift(Prim::shift_left, a, count); }
Value operator>>(Value a, Value count) { return shift(Prim::shift_right, a, count); }
Value operator<(Value a, Value b) { return compare(Prim::less, a, b); }
Value operator<=(Value a, Value b) { return compare(Prim::less_equal, a, b); }
Value operator>(Value a, Value b) { return b < a; }
Value operator>=(Value a, Value b) { return b <= a; }
Value operator==(Value a, Value b) { return compare(Prim::equal, a, b); }
Value operator!=(Value a, Value b) { return compare(Prim::not_equal, a, b); }

Value multiply_add(Value a, Value b, Value c) { return emit(Prim::multiply_add, {a, b, c}); }
Value min(Value a, Value b) { return emit(Prim::min, {a, b}); }
Value max(Value a, Value b) { return emit(Prim::max, {a, b}); }

Value select(Value condition, Value a, Value b) {
    const Values choices = unified({a, b});
    return condition.builder().emit(Prim::select, choices[0].type(), {condition, choices[0], choices[1]});
}

Value convert(Value a, DType type) {
    return a.type() == type ? a : a.builder().emit(Prim::convert, type, {a});
}
Value bitcast(Value a, DType type) {
    return a.type() == type ? a : a.builder().emit(Prim::bitcast, type, {a});
}
Value opaque(Value a) { return a.target().keeps_order ? a : emit(Prim::opaque, {a}); }

Value call(const Helper& helper, const Values& arguments) {
    return arguments[0].builder().call(helper, arguments);
}

Value call_if(Value condition, Value otherwise, const Helper& helper, const Values& arguments) {
    return condition.builder().call_if(condition, otherwise, helper, arguments);
}

}  // namespace vgpu::codegen
