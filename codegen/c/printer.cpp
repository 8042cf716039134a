#include "codegen/c/printer.hpp"

#include <algorithm>
#include <span>

#include "codegen/c/vectors.hpp"
#include "codegen/routine/lower.hpp"
#include "codegen/text/spelling.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen {
namespace {

/// With this many instructions for each load, a CPU does not look far enough ahead to hide the load's
/// latency.
constexpr int prefetch_cost = 12;
/// The elements that a body's streams share to look ahead. A lone one reaches the next block, which a row
/// kernel's first body would otherwise wait for.
constexpr int prefetch_window = 4096;
constexpr int least_prefetch_distance = 256;

/// The compiler's time goes with the instructions after inlining. So a longer kernel keeps one copy of each
/// helper, unless that is about as short as a call.
constexpr int longest_inlined_kernel = 2000;
constexpr int longest_always_inlined = 16;

/// How many elements ahead each stream is fetched, or 0 for not at all.
int prefetch_distance(const BlockSource& source) {
    if (ir::cost_of(source.body) < prefetch_cost * std::ssize(source.inputs)) return 0;
    const auto moving = std::ranges::count_if(
        source.walks, [](ir::Walk walk) { return walk != ir::Walk::fixed && walk != ir::Walk::repeated; });
    return std::max(prefetch_window / std::max(static_cast<int>(moving), 1), least_prefetch_distance);
}

struct Expression {
    std::string text;
    bool infix = false;   ///< It needs parentheses to be an operand.
    std::string literal;  ///< For a constant, the scalar that may stand beside a vector.

    std::string operand() const { return infix ? "(" + text + ")" : text; }
};

std::string call(const std::string& function, std::span<const Expression> arguments) {
    std::string list;
    for (const Expression& argument : arguments) list += (list.empty() ? "" : ", ") + argument.text;
    return fmt::format("{}({})", function, list);
}

Expression infix(const Expression& a, Prim prim, const Expression& b) {
    const bool scalar_b = !b.literal.empty();
    const bool scalar_a = !a.literal.empty() && !scalar_b;
    return {fmt::format("{} {} {}", scalar_a ? a.literal : a.operand(), infix_symbol(prim),
                        scalar_b ? b.literal : b.operand()),
            true};
}

/// The number at its end keeps a variable apart from every other name.
std::string variable(const Routine& routine, std::size_t index) {
    const std::string& name = routine.code[index].name;
    return name.empty() ? fmt::format("t{}", index) : fmt::format("{}_{}", name, index);
}

/// Prints the statements of one routine.
class RoutinePrinter {
public:
    RoutinePrinter(const BlockSource& source, const Module& module, CVectors& vectors, const Routine& routine,
                   std::string indent)
        : source_(source), module_(module), vectors_(vectors), routine_(routine), indent_(std::move(indent)) {
        std::vector<int> uses = count_uses(routine);
        for (const int result : routine.results) ++uses[result];  // A result is stored in two places.
        for (std::size_t index = 0; index < routine.code.size(); ++index)
            values_.push_back(print(index, uses[index]));
    }

    const std::string& statements() const { return statements_; }
    const std::string& result(std::size_t k) const { return values_[routine_.results[k]].text; }

private:
    Expression print(std::size_t index, int uses) {
        const Instruction& instruction = routine_.code[index];
        const std::string name = variable(routine_, index);
        if (instruction.prim == Prim::parameter) return {name};
        if (instruction.prim == Prim::constant) return constant(instruction.type, instruction.immediate);
        std::vector<Expression> operands;
        for (const int operand : instruction.operands) operands.push_back(values_[operand]);
        if (instruction.prim == Prim::call_if) return branch(instruction, name, operands);
        Expression value = expression(instruction, operands);
        if (uses == 1 && instruction.name.empty() && value.text.size() <= longest_folded) return value;
        statements_ +=
            fmt::format("{}const {} {} = {};\n", indent_, vectors_.type(instruction.type), name, value.text);
        return {name};
    }

    Expression constant(DType type, ir::Bits bits) {
        if (type == bool_)
            return {fmt::format("{}({})", vectors_.function("all", bool_), bits != 0 ? -1 : 0)};
        const std::string literal = c_literal(type, bits);
        if (literal.empty()) return cast(type, constant(type == float32 ? uint32 : uint64, bits));
        return {fmt::format("{}({})", vectors_.function("all", type), literal), false, literal};
    }

    Expression branch(const Instruction& instruction, const std::string& name,
                      std::span<const Expression> operands) {
        statements_ += fmt::format(
            "{0}{1} {2} = {3};\n"
            "{0}if (__builtin_expect({4}({5}), 0)) {{\n"
            "{0}    {2} = {6}({5}, {7}, {2});\n"
            "{0}}}\n",
            indent_, vectors_.type(instruction.type), name, operands[1].text, vectors_.function("any", bool_),
            operands[0].text, vectors_.function("select", instruction.type),
            call(module_.helpers[instruction.immediate].name, operands.subspan(2)));
        return {name};
    }

    Expression expression(const Instruction& instruction, std::span<const Expression> x) {
        const DType type = instruction.type;
        const DType operand_type = x.empty() ? type : routine_.code[instruction.operands[0]].type;
        const auto function = [&](std::string_view name) -> Expression {
            return {call(vectors_.function(name, type), x)};
        };
        switch (const Prim prim = instruction.prim) {
            case Prim::add:
            case Prim::subtract:
            case Prim::multiply:
            case Prim::bit_and:
            case Prim::bit_or:
            case Prim::bit_xor: return infix(x[0], prim, x[1]);
            case Prim::divide: return ir::is_float(type) ? infix(x[0], prim, x[1]) : function("divide");
            case Prim::multiply_add: return function("fma");
            case Prim::multiply_high: return function("multiply_high");
            case Prim::negate: return {"-" + x[0].operand(), true};
            case Prim::abs: return function("abs");
            case Prim::sqrt: return function("sqrt");
            case Prim::floor: return function("floor");
            case Prim::min: return function("min");
            case Prim::max: return function("max");
            case Prim::less:
            case Prim::less_equal:
            case Prim::equal:
            case Prim::not_equal: return mask(infix(x[0], prim, x[1]), operand_type);
            case Prim::bit_not: return {"~" + x[0].operand()};
            case Prim::shift_left:
            case Prim::shift_right: return infix(x[0], prim, shift_count(instruction));
            case Prim::select: return function("select");
            case Prim::convert: return {vectors_.convert(x[0].operand(), operand_type, type)};
            case Prim::bitcast: return cast(type, x[0]);
            case Prim::opaque: return x[0];
            case Prim::lookup: return look_up(instruction.immediate, x[0], operand_type);
            case Prim::call: return {call(module_.helpers[instruction.immediate].name, x)};
            default: internal_error("an instruction that C does not have");
        }
    }

    Expression cast(DType type, const Expression& value) {
        return {fmt::format("({}){}", vectors_.type(type), value.operand())};
    }

    /// A comparison has lanes as wide as its operands, which need not be those of a mask.
    Expression mask(const Expression& comparison, DType compared) {
        if (compared == bool_ || ir::bytes_of(compared) == ir::bytes_of(vectors_.mask_type()))
            return cast(bool_, comparison);
        return {fmt::format("__builtin_convertvector({}, {})", comparison.text, vectors_.type(bool_))};
    }

    /// The count modulo the width, since C leaves a greater one undefined.
    Expression shift_count(const Instruction& shift) {
        const int width = 8 * ir::bytes_of(shift.type);
        const Instruction& count = routine_.code[shift.operands[1]];
        if (count.prim == Prim::constant) return {.literal = std::to_string(count.immediate % width)};
        const std::string low_bits =
            fmt::format("({} & {})", values_[shift.operands[1]].operand(), width - 1);
        return {vectors_.convert(low_bits, uint32, shift.type)};
    }

    Expression look_up(std::uint64_t buffer, const Expression& position, DType position_type) {
        return {fmt::format("{}(buffers[{}], {})", vectors_.function("look_up", source_.buffers[buffer]),
                            buffer, vectors_.convert(position.text, position_type, int64))};
    }

    const BlockSource& source_;
    const Module& module_;
    CVectors& vectors_;
    const Routine& routine_;
    const std::string indent_;
    std::vector<Expression> values_;
    std::string statements_;
};

/// The routines that run at every point: the main one and those that it reaches without a branch.
std::vector<const Routine*> common_routines(const Module& module) {
    std::vector<const Routine*> routines{&module.main};
    for (std::size_t next = 0; next < routines.size(); ++next) {
        for (const Instruction& instruction : routines[next]->code) {
            if (instruction.prim != Prim::call) continue;
            const Routine* const helper = &module.helpers[instruction.immediate];
            if (std::ranges::find(routines, helper) == routines.end()) routines.push_back(helper);
        }
    }
    return routines;
}

/// The widest type sets the number of lanes, since GCC compares oversized vectors one lane at a time.
int widest_bytes(std::span<const Routine* const> routines, const MathTarget& target) {
    int bytes = target.narrow_registers ? 1 : 4;
    for (const Routine* routine : routines) {
        for (const Instruction& instruction : routine->code)
            bytes = std::max(bytes, ir::bytes_of(instruction.type));
    }
    return bytes;
}

/// An input that repeats along a row comes in too few copies for narrow lanes.
MathTarget target_for(const BlockSource& source) {
    return {.narrow_registers = suits_narrow_registers(source.body) &&
                                std::ranges::count(source.walks, ir::Walk::repeated) == 0};
}

class BlockPrinter {
public:
    BlockPrinter(const BlockSource& source, int vector_bytes)
        : source_(source),
          target_(target_for(source)),
          body_(lower(source.body, target_)),
          common_(common_routines(body_.module)),
          vectors_(vector_bytes, widest_bytes(common_, target_), target_) {}

    std::string print() {
        std::string functions;
        for (const Routine& routine : body_.module.helpers) functions += helper(routine);
        functions += entry_point();
        return fmt::format("// vgpu kernel {}: its body, over consecutive points.\n\n{}{}",
                           ir::to_hex(source_.hash), vectors_.definitions(), functions);
    }

private:
    bool is_inlined(const Routine& helper) const {
        return std::ranges::find(common_, &helper) != common_.end() &&
               (!is_long_ || inlined_length(body_.module, helper) <= longest_always_inlined);
    }

    std::string helper(const Routine& routine) {
        std::string parameters;
        for (int k = 0; k < routine.parameter_count; ++k) {
            parameters += fmt::format("{}{} {}", k == 0 ? "" : ", ", vectors_.type(routine.code[k].type),
                                      variable(routine, k));
        }
        const RoutinePrinter printer(source_, body_.module, vectors_, routine, "    ");
        return fmt::format("\n{} {} {}({}) {{\n{}    return {};\n}}\n",
                           is_inlined(routine) ? "INLINE" : "NOINLINE",
                           vectors_.type(routine.code[routine.results[0]].type), routine.name, parameters,
                           printer.statements(), printer.result(0));
    }

    std::string entry_point() {
        for (std::size_t k = 0; k < body_.leaves.size(); ++k) {
            add_leaf(source_.body.statements[body_.leaves[k]], variable(body_.module.main, k));
        }
        const RoutinePrinter printer(source_, body_.module, vectors_, body_.module.main, "        ");
        const std::vector<int>& outputs = source_.outputs;
        for (std::size_t k = 0; k < outputs.size(); ++k)
            add_output(k, source_.body.statements[outputs[k]].type, printer.result(k));
        return fmt::format(R"(
void {}(long long count, const void* const* inputs, const unsigned long long* scalars,
                const buffer* buffers, void* const* outputs, int past_cache, int one_row) {{
{}    for (long long i = 0; i < count; i += LANES) {{
{}{}        if (count - i < LANES) {{
{}            return;
        }}
{}    }}
}}
)",
                           c_entry_point, prologue_, loads_, printer.statements(), last_stores_, stores_);
    }

    void add_leaf(const ir::Statement& leaf, const std::string& name) {
        const std::string type = vectors_.type(target_.register_type(leaf.type));
        if (leaf.op == ir::Op::scalar) {
            prologue_ += fmt::format("    const {} {} = {};\n", type, name, scalar(leaf));
            return;
        }
        const int k = input_count_++;
        prologue_ += fmt::format("    const {}* const in{} = inputs[{}];\n", c_element_type(leaf.type), k, k);
        const std::string load =
            fmt::format("const {} {} = {}(in{}", type, name, vectors_.function("load", leaf.type), k);
        switch (source_.walks[k]) {
            case ir::Walk::fixed: prologue_ += fmt::format("    {});\n", load); break;
            case ir::Walk::repeated: loads_ += fmt::format("        {} + (one_row ? 0 : i));\n", load); break;
            default:
                if (prefetch_distance_ > 0)
                    loads_ +=
                        fmt::format("        __builtin_prefetch(in{} + i + {});\n", k, prefetch_distance_);
                loads_ += fmt::format("        {} + i);\n", load);
        }
    }

    std::string scalar(const ir::Statement& leaf) {
        const DType type = target_.register_type(leaf.type);
        if (type == bool_)
            return fmt::format("{}(scalars[{}] ? -1 : 0)", vectors_.function("all", type), leaf.argument);
        if (ir::is_float(type)) {
            return fmt::format("({}){}(scalars[{}])", vectors_.type(type),
                               vectors_.function("all", type == float32 ? uint32 : uint64), leaf.argument);
        }
        return fmt::format("{}(({})scalars[{}])", vectors_.function("all", type), c_element_type(leaf.type),
                           leaf.argument);
    }

    void add_output(std::size_t k, DType type, const std::string& value) {
        prologue_ += fmt::format("    {}* const out{} = outputs[{}];\n", c_element_type(type), k, k);
        const bool wide = ir::bytes_of(type) >= 4;
        stores_ += fmt::format("        {}(out{} + i, {}{});\n",
                               vectors_.function(wide ? "store_far" : "store", type), k, value,
                               wide ? ", past_cache" : "");
        last_stores_ += fmt::format("            {}(out{} + i, {}, count - i);\n",
                                    vectors_.function("store_first", type), k, value);
    }

    const BlockSource& source_;
    const MathTarget target_;
    const LoweredBody body_;
    const std::vector<const Routine*> common_;
    const bool is_long_ = inlined_length(body_.module, body_.module.main) > longest_inlined_kernel;
    CVectors vectors_;
    const int prefetch_distance_ = prefetch_distance(source_);
    int input_count_ = 0;
    std::string prologue_;
    std::string loads_;
    std::string stores_;
    std::string last_stores_;  ///< For a vector that the end of the streams cuts short.
};

}  // namespace

std::string print_c(const BlockSource& source, int vector_bytes) {
    return BlockPrinter(source, vector_bytes).print();
}

}  // namespace vgpu::codegen
