#include "codegen/glsl/expressions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "codegen/glsl/printer.hpp"
#include "codegen/text/spelling.hpp"

namespace vgpu::codegen::glsl {
namespace {

using gpu::Form;

constexpr std::size_t longest_list = 100;
constexpr int sum_strength = 6;

/// How tightly an expression holds together. The operators on bits count as equal, and so do && and ||.
int strength_of(const gpu::Expr& x) {
    if (x->form != Form::infix)
        return x->form == Form::choice ? 0 : sum_strength + (x->form == Form::prefix ? 2 : 3);
    if (x->text == "&&" || x->text == "||") return 1;
    if (x->type.element == bool_) return 3;
    if (x->text.find_first_of("*/%") == 0) return sum_strength + 1;
    return x->text == "+" || x->text == "-" ? sum_strength : 2;
}

bool needs_brackets(const gpu::Expr& part, const gpu::Expr& whole, bool is_left) {
    const int own = strength_of(part);
    const int outer = strength_of(whole);
    if (outer == 2 && own <= sum_strength + 1) return !is_left || part->text != whole->text;
    if (own != outer || (outer == 1 && part->text == whole->text && is_left)) return own < outer;
    return !is_left || outer < sum_strength;
}

std::string word(ir::Bits bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    return low < 1024 ? fmt::format("{}u", low) : fmt::format("0x{:x}u", low);
}

std::string call_text(const std::string& function, const std::vector<std::string>& arguments) {
    const std::string list = fmt::format("{}", fmt::join(arguments, ", "));
    if (list.size() <= longest_list || arguments.size() == 1) return fmt::format("{}({})", function, list);
    return fmt::format("{}(\n    {})", function, fmt::join(arguments, ",\n    "));
}

}  // namespace

/// Only normal numbers and zero are safe to write in digits.
template <class Float>
std::string Speller::float_constant(Float value) {
    constexpr bool wide = sizeof(Float) == 8;
    if (std::isnormal(value) || (value == 0 && !std::signbit(value)))
        return float_digits(value) + (wide ? "lf" : "");
    if (std::isinf(value) && value < 0) return '-' + float_constant(-value);
    const auto bits = std::bit_cast<std::conditional_t<wide, std::uint64_t, std::uint32_t>>(value);
    std::string text = fmt::format("{}({})", wide ? "packDouble2x32" : "uintBitsToFloat",
                                   constant(wide ? uint64 : uint32, bits));
    const std::map<int, std::string> words{
        {FP_INFINITE, "infinity"}, {FP_NAN, "not_a_number"}, {FP_ZERO, "minus_zero"}};
    if (!words.contains(std::fpclassify(value))) return text;
    const auto& [name, meaning] =
        *macros.emplace(words.at(std::fpclassify(value)) + (wide ? "_f64" : ""), text).first;
    return meaning == text ? name : text;
}

std::string Speller::constant(DType type, ir::Bits bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    switch (type) {
        case bool_: return bits != 0 ? "true" : "false";
        case int32:
            return low == 0x80000000 ? "int(0x80000000u)" : std::to_string(static_cast<std::int32_t>(low));
        case uint32: return word(bits);
        case float32: return float_constant(std::bit_cast<float>(low));
        case float64: return float_constant(std::bit_cast<double>(bits));
        default: return fmt::format("uvec2({}, {})", word(bits), word(bits >> 32));
    }
}

/// Neighbouring lanes of one vector become a swizzle.
std::string Speller::construction(const gpu::Expr& x) {
    std::vector<std::string> parts;
    std::string vector;
    for (const gpu::Expr& part : x->operands) {
        const std::string source = part->form == Form::swizzle && part->operands[0]->type.lanes > 1
                                       ? (*this)(part->operands[0])
                                       : "";
        if (!source.empty() && source == vector) {
            parts.back() += part->text;
        } else {
            parts.push_back((*this)(part));
        }
        vector = source;
    }
    if (parts.size() == 1 && x->operands.size() == 4) return parts[0].ends_with(".xyzw") ? vector : parts[0];
    if (!gpu::is_pair(x->type.element) && std::ranges::count(parts, parts[0]) == 4) parts.resize(1);
    return call_text(type_name(x->type), parts);
}

std::string Speller::operator()(const gpu::Expr& x) {
    const gpu::Exprs& parts = x->operands;
    const auto tight = [&] {
        return operand(parts[0],
                       strength_of(parts[0]) <= sum_strength + 2 || parts[0]->form == Form::constant);
    };
    switch (x->form) {
        case Form::constant:
            return constant(x->type.element, x->bits) + (x->text.empty() ? "" : " /* " + x->text + " */");
        case Form::variable: return names.at(x->variable);
        case Form::prefix: return x->text + tight();
        case Form::infix:
            return fmt::format("{} {} {}", operand(parts[0], needs_brackets(parts[0], x, true)), x->text,
                               operand(parts[1], needs_brackets(parts[1], x, false)));
        case Form::choice: {
            const auto part = [&](int k) { return operand(parts[k], strength_of(parts[k]) == 0); };
            return fmt::format("{} ? {} : {}", part(0), part(1), part(2));
        }
        case Form::construct: return construction(x);
        case Form::index: return fmt::format("{}[{}]", tight(), (*this)(parts[1]));
        case Form::swizzle: return tight() + '.' + x->text;
        default: break;
    }
    std::vector<std::string> arguments;
    for (const gpu::Expr& part : parts) arguments.push_back((*this)(part));
    return call_text(x->form == Form::call ? names.at(x->function) : x->text, arguments);
}

std::string Speller::assignment(const gpu::Expr& target, const gpu::Expr& value) {
    const std::string place = (*this)(target);
    if (value->form != Form::infix || value->type.element == bool_ || (*this)(value->operands[0]) != place)
        return fmt::format("{} = {}", place, (*this)(value));
    const bool counts =
        value->text == "+" && value->type.element == int32 && is_constant(value->operands[1], 1);
    return counts ? "++" + place : fmt::format("{} {}= {}", place, value->text, (*this)(value->operands[1]));
}

}  // namespace vgpu::codegen::glsl
