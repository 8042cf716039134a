#pragma once

// The answers to `vgpu::glsl` and its like.

#include <string>
#include <string_view>

#include "runtime/execute/buffer.hpp"

namespace vgpu::runtime {

std::string show_glsl(const Origin& origin, const Backend& backend);
std::string show_c(const Origin& origin);
std::string show_graph(const Origin& origin);
std::string show_plan(const Origin& origin);

inline constexpr std::string_view no_kernel = "The array needs no kernel: its data is stored already.\n";

}  // namespace vgpu::runtime
