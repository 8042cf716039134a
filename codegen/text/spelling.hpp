#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "codegen/routine/routine.hpp"

// What GLSL and C spell alike.

namespace vgpu::codegen {

/// An unnamed value that is used once becomes part of its user's line, unless it is longer than this.
inline constexpr std::size_t longest_folded = 48;

/// The operator that stands between two numbers, if the instruction has one.
constexpr std::string_view infix_symbol(Prim prim) {
    switch (prim) {
        case Prim::add: return "+";
        case Prim::subtract: return "-";
        case Prim::multiply: return "*";
        case Prim::divide: return "/";
        case Prim::less: return "<";
        case Prim::less_equal: return "<=";
        case Prim::equal: return "==";
        case Prim::not_equal: return "!=";
        case Prim::bit_and: return "&";
        case Prim::bit_or: return "|";
        case Prim::bit_xor: return "^";
        case Prim::shift_left: return "<<";
        case Prim::shift_right: return ">>";
        default: return "";
    }
}

/// A number type as part of an identifier, such as f32.
inline std::string short_name(DType type) {
    return fmt::format("{}{}", ir::info(type).name.front(), 8 * ir::bytes_of(type));
}

/// The fewest digits that give a finite value back, and that no compiler takes for an integer.
template <class Float>
std::string float_digits(Float value) {
    const std::string digits = fmt::format("{}", value);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace vgpu::codegen
