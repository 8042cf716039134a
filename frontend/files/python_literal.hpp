#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace vgpu::files {

/// A value in the part of Python's syntax that .npy headers use.
struct Literal {
    enum class Kind : std::uint8_t { word, string, tuple, list, dictionary };

    Kind kind = Kind::word;
    std::string_view text;       ///< A word such as 12 or True, or what stands between a string's quotes.
    std::vector<Literal> items;  ///< In a dictionary, keys and values take turns.
};

/// The result points into `source`. Throws unless that holds exactly one value.
Literal parse_literal(std::string_view source);

}  // namespace vgpu::files
