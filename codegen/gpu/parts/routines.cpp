#include "codegen/gpu/parts/routines.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/guards.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/parts/workarounds.hpp"
#include "codegen/text/expression.hpp"
#include "codegen/text/spelling.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// An unnamed value with one reader is written where it is read, unless it has more parts than this.
constexpr int largest_folded = 9;

Expr call_helper(Writer& w, const Module& module, std::uint64_t number, std::span<const Expr> operands);

int size_of(const Expr& x) {
    int size = 1;
    for (const Expr& operand : x->operands) size += size_of(operand);
    return size;
}

/// Whether the result must reach a `precise` variable within its own statement.
bool needs_precise(const Instruction& instruction) {
    const Prim prim = instruction.prim;
    return ir::is_float(instruction.type) && prim != Prim::abs && prim != Prim::negate &&
           prim != Prim::bitcast;
}

/// Empty where GLSL's own operation on the pair is right.
Expr pair_arithmetic(Writer& w, Prim prim, DType type, const Exprs& x) {
    const auto less = [&](const Expr& a, const Expr& b) {
        return library(w, type == int64 ? "wide_less" : "wide_below", bool_, {a, b});
    };
    switch (prim) {
        case Prim::add: return library(w, "wide_add", type, x);
        case Prim::subtract: return library(w, "wide_subtract", type, x);
        case Prim::multiply: return library(w, "wide_multiply", type, x);
        case Prim::divide: return library(w, "wide_divide", type, x);
        case Prim::negate: return library(w, "wide_subtract", type, {Expr(type, 0), x[0]});
        case Prim::less: return less(x[0], x[1]);
        case Prim::less_equal: return prefix("!", less(x[1], x[0]));
        case Prim::min: return choose(less(x[0], x[1]), x[0], x[1]);
        case Prim::max: return choose(less(x[0], x[1]), x[1], x[0]);
        case Prim::shift_left: return library(w, "wide_shift_left", type, x);
        case Prim::shift_right:
            return library(w, type == int64 ? "wide_shift_signed" : "wide_shift_right", type, x);
        default: return {};
    }
}

Expr conversion(Writer& w, DType to, const Expr& x) {
    const DType from = x->type.element;
    if (is_pair(from) == is_pair(to)) return as(to, x);
    if (is_pair(from)) return as(to, word_of(x, 0));
    return from == int32 ? library(w, "wide_from_int", to, {x}) : construct(to, {x, Expr(uint32, 0)});
}

std::string_view symbol_of(Prim prim, DType type) {
    if (type == bool_ && (prim == Prim::bit_and || prim == Prim::bit_or))
        return prim == Prim::bit_and ? "&&" : "||";
    return type == bool_ && prim == Prim::bit_xor ? "!=" : infix_symbol(prim);
}

Expr expression_of(Writer& w, const Module& module, const Instruction& instruction, const Exprs& x) {
    const DType type = instruction.type;
    const DType from = x[0]->type.element;
    if (Expr wide = is_pair(from) ? pair_arithmetic(w, instruction.prim, from, x) : Expr(); wide.exists())
        return wide;
    if (instruction.prim == Prim::multiply && type == float32) return unfused_product(w, x[0], x[1]);
    if (const auto symbol = symbol_of(instruction.prim, from); !symbol.empty())
        return infix(x[0], symbol, x[1]);
    const auto buffer = static_cast<int>(instruction.immediate);
    switch (instruction.prim) {
        case Prim::multiply_add: return multiply_add(w, x[0], x[1], x[2]);
        case Prim::multiply_high: return library(w, "upper_product", type, x);
        case Prim::negate: return unfused(w, -x[0]);
        case Prim::bit_not: return type == bool_ ? logical_not(w, x[0]) : prefix("~", x[0]);
        case Prim::abs: return built_in("abs", x);
        case Prim::sqrt: return built_in("sqrt", x);
        case Prim::floor: return built_in("floor", x);
        case Prim::min: return unfused(w, min(x[0], x[1]));
        case Prim::max: return unfused(w, max(x[0], x[1]));
        case Prim::select: return select(w, x[0], x[1], x[2]);
        case Prim::convert: return conversion(w, type, x[0]);
        case Prim::bitcast: return reinterpretation(w, type, x[0]);
        case Prim::opaque: return opaque(w, x[0]);
        case Prim::builtin: return built_in(instruction.name, x);
        case Prim::call: return call_helper(w, module, instruction.immediate, x);
        case Prim::call_if: return x[1];
        case Prim::lookup: return load(w, buffer, clamped_address(w, buffer, narrow_position(w, x[0])));
        default: internal_error("an instruction has no GLSL");
    }
}

/// Whether a value may be part of the line of its one reader, which is null for the routine's caller.
bool can_fold(const Writer& w, const Instruction& instruction, const Instruction* reader) {
    const auto is_call = [](Prim prim) { return prim == Prim::call || prim == Prim::call_if; };
    // Dear values keep their own line, since ?: and && would put them behind a branch.
    if (instruction.prim == Prim::call_if || !instruction.name.empty() || is_pair(instruction.type))
        return false;
    if (instruction.prim == Prim::call || instruction.prim == Prim::lookup) return reader == nullptr;
    if (w.target.es || !needs_precise(instruction)) return true;
    return reader != nullptr && needs_precise(*reader) && !is_call(reader->prim) &&
           reader->prim != Prim::select;
}

/// Writes a routine's instructions, given its parameters.
class Translator {
public:
    Translator(Writer& w, const Module& module, const Routine& routine, Exprs parameters)
        : w_(w),
          module_(module),
          routine_(routine),
          values_(std::move(parameters)),
          readers_(routine.code.size()) {
        values_.resize(routine.code.size());
        for (const Instruction& instruction : routine.code) {
            for (const int operand : instruction.operands) readers_[operand].push_back(&instruction);
        }
        for (const int result : routine.results) readers_[result].push_back(nullptr);
    }

    /// Gives its results.
    Exprs run(const std::map<int, Guard>& guards = {}) && {
        std::set<int> guarded;
        for (const auto& [reader, guard] : guards) guarded.insert(guard.work.begin(), guard.work.end());
        for (int index = routine_.parameter_count; index < std::ssize(routine_.code); ++index) {
            if (const auto guard = guards.find(index); guard != guards.end()) write_if_needed(guard->second);
            if (!guarded.contains(index)) write(index);
        }
        return values_of(routine_.results);
    }

private:
    Exprs values_of(const std::vector<int>& indices) const {
        Exprs values;
        for (const int index : indices) values.push_back(values_[index]);
        return values;
    }

    Expr declare(const Instruction& instruction, const Expr& value) {
        const bool has_name = !instruction.name.empty() && instruction.prim != Prim::builtin;
        return w_.declare({.name = has_name ? instruction.name : fmt::format("v{}", ++unnamed_),
                           .type = instruction.type,
                           .precise = ir::is_float(instruction.type)},
                          value);
    }

    void write(int index) {
        const Instruction& instruction = routine_.code[index];
        const Exprs x = values_of(instruction.operands);
        const auto& own = readers_[index];
        Expr& value = values_[index] = x.empty() ? exact_constant(w_, instruction.type, instruction.immediate)
                                                 : expression_of(w_, module_, instruction, x);
        if (x.empty() ||
            (own.size() == 1 && size_of(value) <= largest_folded && can_fold(w_, instruction, own[0])))
            return;
        value = declare(instruction, value);
        if (instruction.prim == Prim::call_if)
            w_.when(x[0], [&] {
                w_.set(value, call_helper(w_, module_, instruction.immediate, std::span(x).subspan(2)));
            });
    }

    void write_if_needed(const Guard& guard) {
        const int last = guard.work.back();
        const Expr condition = values_[guard.condition] = w_.let("condition", values_[guard.condition]);
        const Expr result = declare(routine_.code[last], Expr(routine_.code[last].type, 0));
        w_.when(guard.holds ? condition : logical_not(w_, condition), [&] {
            for (const int index : guard.work) write(index);
            w_.set(result, values_[last]);
        });
        values_[last] = result;
    }

    Writer& w_;
    const Module& module_;
    const Routine& routine_;
    Exprs values_;
    std::vector<std::vector<const Instruction*>> readers_;
    int unnamed_ = 0;
};

Expr call_helper(Writer& w, const Module& module, std::uint64_t number, std::span<const Expr> operands) {
    const Routine& helper = module.helpers[number];
    std::vector<Argument> arguments;
    for (const Expr& operand : operands) arguments.push_back({helper.code[arguments.size()].name, operand});
    return w.call_in_lanes(helper.name, arguments,
                           [&](const Exprs& x) { return Translator(w, module, helper, x).run()[0]; });
}

template <class Float, class Word>
ir::Bits float_identity(ir::Op combination) {
    const Float infinity = std::numeric_limits<Float>::infinity();
    if (combination == ir::Op::add || combination == ir::Op::multiply)
        return std::bit_cast<Word>(Float(combination == ir::Op::multiply));
    return std::bit_cast<Word>(combination == ir::Op::maximum ? -infinity : infinity);
}

}  // namespace

Expr reinterpretation(Writer& w, DType to, const Expr& x) {
    const DType from = x->type.element;
    if (ir::is_float(from) == ir::is_float(to)) return conversion(w, to, x);
    if (from == float32) return built_in(to == int32 ? "floatBitsToInt" : "floatBitsToUint", to, {x});
    if (to == float32) return built_in(from == int32 ? "intBitsToFloat" : "uintBitsToFloat", to, {x});
    return built_in(to == float64 ? "packDouble2x32" : "unpackDouble2x32", to, {x});
}

std::string leaf_name(const Writer& w, const ir::Statement& leaf) {
    return leaf.access >= 0 ? w.access_name(leaf.access) : identifier(leaf_label(w.kernel, leaf));
}

BodyFunction::BodyFunction(Writer& w, const ir::Body& body, std::string name, Namer name_leaf)
    : w_(w),
      body_(body),
      name_(std::move(name)),
      name_leaf_(std::move(name_leaf)),
      lowered_(lower(body, w.math)) {}

Expr BodyFunction::define(const Exprs& parameters, const std::vector<std::size_t>& computed) const {
    auto next = parameters.begin();
    Exprs inputs;
    for (const int k : lowered_.leaves) {
        const ir::Statement& leaf = body_.statements[k];
        inputs.push_back(leaf.op == ir::Op::scalar ? scalar_argument(w_, leaf) : *next++);
    }
    const Module& module = lowered_.module;
    const Exprs values = Translator(w_, module, module.main, inputs).run(find_guards(module, module.main));
    if (computed.size() == 1) return values[computed[0]];
    for (const std::size_t k : computed) w_.set(*next++, values[k]);
    return {};
}

Exprs BodyFunction::operator()(const Leaves& leaves) const {
    const Routine& routine = lowered_.module.main;
    std::vector<Argument> arguments;
    Exprs inputs;
    int lanes = 1;
    for (const int k : lowered_.leaves) {
        const ir::Statement& leaf = body_.statements[k];
        inputs.push_back(leaf.op == ir::Op::scalar ? scalar_argument(w_, leaf) : leaves.at(k));
        if (leaf.op != ir::Op::scalar)
            arguments.push_back({name_leaf_ ? name_leaf_(leaf) : leaf_name(w_, leaf), inputs.back()});
        lanes = std::max(lanes, inputs.back()->type.lanes);
    }
    Exprs results;
    std::vector<std::size_t> computed;
    for (const int result : routine.results) {
        if (result >= routine.parameter_count) computed.push_back(results.size());
        results.push_back(result < routine.parameter_count ? inputs[result] : Expr());
    }
    const auto call = [&] {
        return w_.call_in_lanes(name_, arguments, [&](const Exprs& x) { return define(x, computed); });
    };
    if (computed.size() == 1) results[computed[0]] = call();
    if (computed.size() <= 1) return results;

    for (const std::size_t k : computed) {
        const std::string name = k == body_.stores.size() ? "position"
                                 : body_.stores[k].buffer < 0
                                     ? fmt::format("value{}", k)
                                     : w_.buffer_name(body_.stores[k].buffer) + "_value";
        results[k] = w_.declare({name, {routine.code[routine.results[k]].type, lanes}});
        arguments.push_back({.name = name, .value = results[k], .is_result = true});
    }
    w_.run(call());
    return results;
}

Expr combine(Writer& w, ir::Op combination, DType type, const Expr& a, const Expr& b) {
    const bool is_plain = ir::bytes_of(type) >= 4 && !is_pair(type) && !ir::info(combination).symbol.empty();
    if (is_plain) return infix(a, ir::info(combination).symbol, b);
    Module module;
    return call_helper(w, module, add_combiner(module, combination, type, w.math), Exprs{a, b});
}

Expr multiply_add(const Writer& w, const Expr& a, const Expr& b, const Expr& c) {
    return w.target.es ? a * b + c : built_in("fma", {a, b, c});
}

Expr identity_of(ir::Op combination, DType type) {
    if (type == float32) return {type, float_identity<float, std::uint32_t>(combination)};
    if (type == float64) return {type, float_identity<double, std::uint64_t>(combination)};
    if (combination == ir::Op::add || combination == ir::Op::multiply)
        return {type, combination == ir::Op::add ? 0U : 1U};
    const ir::Bits least = ir::is_signed(type) ? ir::Bits{1} << (8 * ir::bytes_of(type) - 1) : 0;
    return {type, combination == ir::Op::maximum ? least : ~least};
}

Expr neutral_of(ir::Op combination, DType type) {
    const bool is_float_sum = ir::is_float(type) && combination == ir::Op::add;
    return is_float_sum ? Expr(type, ir::Bits{1} << (8 * ir::bytes_of(type) - 1))
                        : identity_of(combination, type);
}

Expr narrow_position(Writer& w, const Expr& position) {
    return is_pair(position->type.element) ? library(w, "wide_position", int32, {position}) : position;
}

}  // namespace vgpu::codegen::gpu
