#pragma once

#include <string>
#include <vector>

#include "codegen/text/identifier.hpp"
#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"

namespace vgpu::codegen {

/// The name that the user gave a kernel's buffer, if any.
std::string_view given_name(const ir::Kernel& kernel, int buffer);
/// What comments and explanations call a buffer: its given name, or else a, b, c or result.
std::string buffer_label(const ir::Kernel& kernel, int buffer);
std::string access_label(const ir::Kernel& kernel, int access);
std::string leaf_label(const ir::Kernel& kernel, const ir::Statement& leaf);
/// A compass letter for each cell of distance: u_nw is the north-west neighbour of u.
std::string compass_suffix(const ir::GridVector& shift, int rank);
/// Its schedule and its domain, such as "map over (64, 64)".
std::string heading_of(const ir::Kernel& kernel, const ir::Launch& launch);

/// What a kernel computes, in NumPy's terms, with a line for each named value and each output. Long
/// expressions are cut short.
std::vector<std::string> expressions_of(const ir::Kernel& kernel);

}  // namespace vgpu::codegen
