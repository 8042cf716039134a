#pragma once

#include <string>
#include <string_view>

// The user's names, which may be any text, as code and as comments.

namespace vgpu::codegen {

/// The letters and digits of a name, made into an identifier that GLSL does not reserve.
std::string identifier(std::string_view name);
/// A name as text for one line of a comment or a report: quoted and escaped unless it is a plain word.
std::string printable(std::string_view name);
/// Cuts UTF-8 text to at most `bytes`, ending it with dots if it does.
std::string shortened(std::string text, std::size_t bytes);

}  // namespace vgpu::codegen
