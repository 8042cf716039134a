#pragma once

#include <string>
#include <vector>

#include "ir/kernel/stencil.hpp"

namespace vgpu::codegen {

/// A user's name as text for one line of a comment or a report: quoted and escaped unless it is a plain word.
std::string printable(std::string_view name);
/// The letters and digits of a user's name, each run of them after an underscore, to end an identifier with.
std::string name_suffix(std::string_view name);
/// Cuts UTF-8 text to at most `bytes`, ending it with dots if it does.
std::string shortened(std::string text, std::size_t bytes);

/// The name that the user gave a kernel's buffer, if any.
std::string_view given_name(const ir::Kernel& kernel, int buffer);
/// What generated code calls a buffer: a, b, c for inputs and result for outputs, and then its `name_suffix`.
std::string buffer_name(const ir::Kernel& kernel, int buffer);
/// What explanations call it: its given name, if it has one.
std::string buffer_label(const ir::Kernel& kernel, int buffer);

/// What they call a load, iota, scalar or box test of a body.
std::string leaf_label(const ir::Kernel& kernel, const ir::Statement& leaf);
std::string leaf_name(const ir::Kernel& kernel, const ir::Statement& leaf);
std::string tap_name(const ir::Kernel& kernel, const ir::Stage& stage, int tap);

/// Its kind and its domain, such as "map over (64, 64)".
std::string heading_of(const ir::Kernel& kernel, const ir::Launch& launch);
/// What a kernel computes, in NumPy's terms, with a line for each named value and each output. Long
/// expressions are cut short.
std::vector<std::string> expressions_of(const ir::Kernel& kernel);

}  // namespace vgpu::codegen
