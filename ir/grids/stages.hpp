#pragma once

#include "ir/grids/cells.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Whether the planes that get the same border share a stage. That spares a CPU calls, and costs a GPU
/// registers.
enum class Borders : std::uint8_t { apart, joined };

/// Divides a program into the stages of a `Stencil`, which has no tiles yet. Whatever is tapped becomes a
/// plane, so nothing is computed twice. Expressions share a stage if they share work and no tap lies between
/// them.
Step divide_into_stages(const GridProgram& program, const std::vector<Stored>& arrays, Borders borders);

}  // namespace vgpu::ir
