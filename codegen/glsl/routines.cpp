#include "codegen/glsl/routines.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <map>

#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/library.hpp"
#include "codegen/glsl/scalars.hpp"
#include "codegen/routine/lower.hpp"
#include "codegen/text/spelling.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen::glsl {
namespace {

std::string define_helper(Source& source, const Module& module, std::uint64_t number);

std::string call_text(const std::string& function, const Names& arguments) {
    return fmt::format("{}({})", function, list(arguments));
}

bool survives_in_15_digits(double value) {
    const std::string digits = fmt::format("{:.15g}", value);
    double read = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), read);
    return read == value;
}

std::string_view symbol_of(Prim prim, DType type) {
    if (type != bool_) return infix_symbol(prim);
    switch (prim) {
        case Prim::bit_and: return "&&";
        case Prim::bit_or: return "||";
        case Prim::bit_xor: return "!=";
        default: return infix_symbol(prim);
    }
}

/// Whether the result must reach a `precise` variable within its own statement.
bool needs_precise(const Instruction& instruction) {
    const Prim prim = instruction.prim;
    return ir::is_float(instruction.type) && prim != Prim::abs && prim != Prim::negate &&
           prim != Prim::bitcast;
}

/// Brackets an expression that has an operator outside its own brackets.
std::string bracketed(const std::string& text) {
    int depth = 0;
    for (const char c : text) {
        depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
        if (c == ' ' && depth == 0) return '(' + text + ')';
    }
    return text;
}

/// Prints a routine's instructions. A short value with no name and one reader is written where it is read.
class RoutinePrinter {
public:
    RoutinePrinter(Source& source, const Module& module, const Routine& routine, Names parameters)
        : source_(source),
          module_(module),
          routine_(routine),
          values_(std::move(parameters)),
          readers_(routine.code.size()) {
        for (const std::string& parameter : values_) ++times_named_[parameter];
        for (const Instruction& instruction : routine.code) {
            for (const int operand : instruction.operands) readers_[operand].push_back(&instruction);
        }
        for (const int result : routine.results) readers_[result].push_back(nullptr);
    }

    /// Returns the expression of each result.
    Names print(Code& code) {
        for (const Instruction& instruction : std::span(routine_.code).subspan(routine_.parameter_count))
            values_.push_back(print(code, instruction, readers_[values_.size()]));
        Names results;
        for (const int result : routine_.results) results.push_back(values_[result]);
        return results;
    }

private:
    using Readers = std::vector<const Instruction*>;  ///< Null stands for the routine's caller.

    std::string print(Code& code, const Instruction& instruction, const Readers& readers) {
        const Prim prim = instruction.prim;
        if (prim == Prim::constant) return constant(instruction.type, instruction.immediate);
        const bool has_operator = !symbol_of(prim, instruction.type).empty() ||
                                  (prim == Prim::select && !ir::is_float(instruction.type)) ||
                                  prim == Prim::negate || prim == Prim::bit_not;
        Names operands;
        for (const int operand : instruction.operands)
            operands.push_back(has_operator ? bracketed(values_[operand]) : values_[operand]);
        std::string value = prim == Prim::call_if ? operands[1] : expression(instruction, operands);
        if (value.size() <= longest_folded && can_fold(instruction, readers)) return value;

        std::string name = name_for(instruction);
        const std::string_view qualifier =
            ir::is_float(instruction.type) && !source_.target.es ? "precise " : "";
        code.line("{}{} {} = {};", qualifier, type_name(instruction.type), name, value);
        if (prim == Prim::call_if) {
            const std::string helper = define_helper(source_, module_, instruction.immediate);
            code.line("if ({}) {} = {};", operands[0], name,
                      call_text(helper, {operands.begin() + 2, operands.end()}));
        }
        return name;
    }

    static bool has_name(const Instruction& instruction) {
        return !instruction.name.empty() && instruction.prim != Prim::builtin;
    }

    bool can_fold(const Instruction& instruction, const Readers& readers) const {
        // Dear values keep their own line, since ?: and && would put them behind a branch.
        const Prim prim = instruction.prim;
        if (prim == Prim::call || prim == Prim::call_if || prim == Prim::lookup || prim == Prim::builtin)
            return false;
        if (has_name(instruction) || readers.size() != 1 || is_pair(instruction.type)) return false;
        if (source_.target.es || !needs_precise(instruction)) return true;
        return readers[0] != nullptr && needs_precise(*readers[0]) && readers[0]->prim != Prim::call &&
               readers[0]->prim != Prim::call_if && readers[0]->prim != Prim::select;
    }

    /// In a body, a bare name could hide one of the kernel's own.
    std::string name_for(const Instruction& instruction) {
        const std::string stem = has_name(instruction) ? instruction.name : "v";
        const int number = ++times_named_[stem];
        if (!has_name(instruction)) return stem + std::to_string(number);
        return number == 1 && &routine_ != &module_.main ? stem : fmt::format("{}_{}", stem, number);
    }

    std::string from_library(const std::string& name, const Names& arguments) {
        return call_text(library(source_, name), arguments);
    }

    std::string expression(const Instruction& instruction, const Names& x) {
        const DType type = instruction.type;
        const DType from = x.empty() ? type : routine_.code[instruction.operands[0]].type;
        if (is_pair(from)) {
            if (std::string text = pair_arithmetic(instruction.prim, from, x); !text.empty()) return text;
        }
        if (const auto symbol = symbol_of(instruction.prim, from); !symbol.empty())
            return fmt::format("{} {} {}", x[0], symbol, x[1]);
        switch (instruction.prim) {
            case Prim::multiply_add:
                return source_.target.es
                           ? fmt::format("{} * {} + {}", bracketed(x[0]), bracketed(x[1]), bracketed(x[2]))
                           : call_text("fma", x);
            case Prim::multiply_high: return from_library("upper_product", x);
            case Prim::negate: return unfused(type, x[0].front() == '-' ? x[0].substr(1) : '-' + x[0]);
            case Prim::bit_not: return type == bool_ ? negation(x[0]) : '~' + x[0];
            case Prim::abs: return call_text("abs", x);
            case Prim::sqrt: return call_text("sqrt", x);
            case Prim::floor: return call_text("floor", x);
            case Prim::min: return unfused(type, call_text("min", x));
            case Prim::max: return unfused(type, call_text("max", x));
            case Prim::select: return selection(type, x[0], x[1], x[2]);
            case Prim::convert: return conversion(from, type, x[0]);
            case Prim::bitcast: return reinterpretation(from, type, x[0]);
            case Prim::opaque: return hidden(x[0]);
            case Prim::builtin: return call_text(instruction.name, x);
            case Prim::call: return call_text(define_helper(source_, module_, instruction.immediate), x);
            case Prim::lookup: {
                const auto buffer = static_cast<int>(instruction.immediate);
                return load(source_, buffer,
                            clamped_address(source_, buffer,
                                            is_pair(from) ? from_library("wide_position", x) : x[0]));
            }
            default: internal_error("an instruction has no GLSL");
        }
    }

    /// Empty where GLSL's own operation on the pair is right.
    std::string pair_arithmetic(Prim prim, DType type, const Names& x) {
        const std::string less = type == int64 ? "wide_less" : "wide_below";
        switch (prim) {
            case Prim::add: return from_library("wide_add", x);
            case Prim::subtract: return from_library("wide_subtract", x);
            case Prim::multiply: return from_library("wide_multiply", x);
            case Prim::divide: return from_library("wide_divide", x);
            case Prim::negate: return from_library("wide_subtract", {"uvec2(0u)", x[0]});
            case Prim::less: return from_library(less, x);
            case Prim::less_equal: return '!' + from_library(less, {x[1], x[0]});
            case Prim::min: return fmt::format("{} ? {} : {}", from_library(less, x), x[0], x[1]);
            case Prim::max: return fmt::format("{} ? {} : {}", from_library(less, x), x[1], x[0]);
            case Prim::shift_left: return from_library("wide_shift_left", x);
            case Prim::shift_right:
                return from_library(type == int64 ? "wide_shift_signed" : "wide_shift_right", x);
            default: return "";
        }
    }

    std::string conversion(DType from, DType to, const std::string& x) {
        if (is_pair(from)) return is_pair(to) ? x : fmt::format("{}({}.x)", type_name(to), x);
        if (is_pair(to))
            return from == int32 ? from_library("wide_from_int", {x}) : fmt::format("uvec2({}, 0u)", x);
        return call_text(type_name(to), {x});
    }

    std::string reinterpretation(DType from, DType to, const std::string& x) {
        if (from == to) return x;
        if (from == float32) return call_text(to == int32 ? "floatBitsToInt" : "floatBitsToUint", {x});
        if (to == float32) return call_text(from == int32 ? "intBitsToFloat" : "uintBitsToFloat", {x});
        if (from == float64 || to == float64)
            return call_text(to == float64 ? "packDouble2x32" : "unpackDouble2x32", {x});
        return conversion(from, to, x);
    }

    std::string hidden_zero() {
        return source_.uniform("hidden_zero", "uint", UniformType::uint1,
                               [](const Arguments& /*arguments*/) { return 0; });
    }

    /// Desktop GLSL has `precise` for this.
    std::string hidden(const std::string& x) {
        return source_.target.es ? fmt::format("uintBitsToFloat(floatBitsToUint({}) ^ {})", x, hidden_zero())
                                 : x;
    }

    /// NVIDIA's compiler would fuse max(max(a, -b), c) on integers into one instruction, and lose the minus.
    std::string unfused(DType type, const std::string& x) {
        if (ir::is_float(type)) return x;
        const std::string name = "unfused_" + short_name(type);
        source_.function(name, [&](Code& code) {
            code.open("{0} {1}({0} x)", type_name(type), name);
            code.line("return x ^ {}({});", type_name(type), hidden_zero());
            code.close();
        });
        return call_text(name, {x});
    }

    /// NVIDIA's compiler would turn !(a < b) into a >= b, which differs for NaN.
    std::string negation(const std::string& x) {
        const std::string name = source_.function("logical_not", [&](Code& code) {
            code.open("bool logical_not(bool x)");
            code.line("return uint(x) == {};", hidden_zero());
            code.close();
        });
        return call_text(name, {x});
    }

    /// NVIDIA's compiler passes a constant on as text of 16 digits, one too few for some doubles.
    std::string constant(DType type, ir::Bits bits) {
        const auto value = std::bit_cast<double>(bits);
        if (type != float64 || !std::isfinite(value) || survives_in_15_digits(value))
            return literal(type, bits);
        const std::string exact = source_.function("exact", [&](Code& code) {
            code.open("double exact(uvec2 bits)");
            code.line("return packDouble2x32(bits ^ {});", hidden_zero());
            code.close();
        });
        return fmt::format("{}({} /* {} */)", exact, literal(uint64, bits), value);
    }

    Source& source_;
    const Module& module_;
    const Routine& routine_;
    Names values_;
    std::vector<Readers> readers_;
    std::map<std::string, int> times_named_;
};

/// `parameters` names every parameter of the routine, and `declared` lists those that the function has.
void define_function(Source& source, const Module& module, const Routine& routine, const std::string& name,
                     const Names& parameters, Names declared) {
    source.function(name, [&](Code& code) {
        const auto result_type = [&](std::size_t k) {
            return type_name(routine.code[routine.results[k]].type);
        };
        const bool returns = routine.results.size() == 1;
        for (std::size_t k = 0; !returns && k < routine.results.size(); ++k)
            declared.push_back(fmt::format("out {} out{}", result_type(k), k));
        code.open("{} {}({})", returns ? result_type(0) : "void", name, list(declared));
        const Names results = RoutinePrinter(source, module, routine, parameters).print(code);
        if (returns) code.line("return {};", results[0]);
        for (std::size_t k = 0; !returns && k < results.size(); ++k) code.line("out{} = {};", k, results[k]);
        code.close();
    });
}

std::string define_helper(Source& source, const Module& module, std::uint64_t number) {
    const Routine& helper = module.helpers[number];
    Names parameters;
    Names declared;
    for (const Instruction& parameter : std::span(helper.code).first(helper.parameter_count)) {
        parameters.push_back(parameter.name);
        declared.push_back(type_name(parameter.type) + ' ' + parameter.name);
    }
    define_function(source, module, helper, helper.name, parameters, declared);
    return helper.name;
}

}  // namespace

std::string BodyFunction::call(const Names& arguments, const Names& results) const {
    if (results.size() == 1) return fmt::format("{} = {};", results[0], call_text(name, arguments));
    Names all = arguments;
    all.insert(all.end(), results.begin(), results.end());
    return call_text(name, all) + ';';
}

BodyFunction define_body(Source& source, const ir::Kernel& body, const std::string& name,
                         const LeafNamer& name_leaf) {
    const LoweredBody lowered = lower(body, source.math);
    BodyFunction function{name};
    Names parameters;
    Names declared;
    for (const int statement : lowered.leaves) {
        const ir::Statement& leaf = body.body[statement];
        parameters.push_back(leaf.op == ir::Op::scalar ? scalar_argument(source, leaf) : name_leaf(leaf));
        if (leaf.op == ir::Op::scalar) continue;
        declared.push_back(type_name(leaf.type) + ' ' + parameters.back());
        function.leaves.push_back(leaf);
    }
    define_function(source, lowered.module, lowered.module.main, name, parameters, declared);
    return function;
}

std::string define_combiner(Source& source, ir::Op combine, DType type) {
    Module module;
    const int number = add_combiner(module, combine, type, source.math);
    return define_helper(source, module, number);
}

}  // namespace vgpu::codegen::glsl
