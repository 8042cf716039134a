#pragma once

#include <vector>

#include "ir/plan/fused_code.hpp"
#include "ir/schedules/stencil.hpp"

// Turns the loads of a fused body into taps at fixed distances.

namespace vgpu::ir {

/// For each statement, a box around the points at which it decides `result`, which matters in `box`.
std::vector<Box> where_needed(const FusedCode& code, int result, const Box& box);

/// Finds the one short distance at which an index lies from every point in `needed`. If that leads around an
/// axis of the grid, it notes so in `wraps`. Returns false if there is none.
bool find_shift(const Index& index, const Box& needed, const Shape& grid, GridVector& shift,
                std::array<bool, max_grid_rank>& wraps);

/// A body that stores `result`, without repeated statements, choices between equals, or what those needed.
Body without_redundancy(const std::vector<Statement>& statements, int result);

}  // namespace vgpu::ir
