#include "codegen/text/identifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace vgpu::codegen {
namespace {

constexpr std::size_t longest_name = 48;

/// GLSL's reserved words that are all in small letters.
constexpr std::string_view keywords =
    " active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const "
    "continue "
    "default defined discard do double else enum extern external false filter fixed flat float for goto half "
    "highp "
    "if in inline inout input int interface invariant layout long lowp main mediump namespace noinline "
    "noperspective "
    "out output packed partition patch precise precision public readonly resource restrict return row_major "
    "sample "
    "shared short sizeof smooth static struct subroutine superp switch template this true typedef uint "
    "uniform union "
    "unsigned using varying void volatile while writeonly ";

// Whatever the locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_alphanumeric(char c) { return is_digit(c) || is_small(c) || (c >= 'A' && c <= 'Z'); }

/// Types such as vec4 and imageCube are many, and all have a digit or a capital after one of a few stems.
bool looks_like_type(std::string_view word) {
    constexpr std::array stems{"bool", "char", "double", "fixed",   "float", "half",    "image",
                               "int",  "long", "mat",    "sampler", "short", "texture", "vec"};
    const auto* const end = std::ranges::find_if_not(word, is_small);
    const std::string_view start(word.begin(), end);
    return end != word.end() && *end != '_' &&
           std::ranges::any_of(stems, [&](const char* stem) { return start.ends_with(stem); });
}

}  // namespace

std::string identifier(std::string_view name) {
    std::string word;
    bool in_run = true;
    for (const char c : name.substr(0, longest_name)) {
        if (is_alphanumeric(c)) word += in_run || word.empty() ? std::string{c} : std::string{'_', c};
        in_run = is_alphanumeric(c);
    }
    if (word.empty()) return "array";
    const bool is_reserved = is_digit(word.front()) || word == "gl" || word == "GL" ||
                             word.starts_with("gl_") || word.starts_with("GL_") || looks_like_type(word) ||
                             keywords.find(' ' + word + ' ') != keywords.npos;
    return is_reserved ? "the_" + word : word;
}

std::string printable(std::string_view name) {
    const std::string text = shortened(std::string(name), longest_name);
    const bool is_word = !text.empty() && !is_digit(text.front()) &&
                         std::ranges::all_of(text, [](char c) { return is_alphanumeric(c) || c == '_'; });
    return is_word ? text : fmt::format("{:?}", text);
}

std::string shortened(std::string text, std::size_t bytes) {
    if (text.size() <= bytes) return text;
    std::size_t end = bytes - 3;
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not within a character.
    text.resize(end);
    return text + "...";
}

}  // namespace vgpu::codegen
