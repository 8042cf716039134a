#pragma once

#include <string>
#include <variant>

#include "ir/grids/cells.hpp"

namespace vgpu::ir {

/// A value, and the array that it goes to.
struct Target {
    int value = 0;
    int array = 0;
};

/// Stores a value's elements at their int32 `positions` in each step, unless those are outside the array.
struct Probe {
    int value = 0;
    int positions = 0;
    int array = 0;
};

/// The part of a graph that one stencil should compute.
struct GridRequest {
    const Graph& graph;
    std::vector<int> array_of;  ///< For each value, the array that has it already, or -1.
    std::vector<Target> results;
    std::vector<Target> totals;  ///< Reductions over all axes, and the arrays for their partial totals.
    std::vector<Probe> probes;
    std::vector<int> states;  ///< In a loop, the value that each result is in the next step.
};

/// Why something cannot be a stencil, in words that can follow "since".
struct NoStencil {
    std::string reason;
};

/// Restates the request cell by cell. Short axes, and the sums and products over them, are unrolled. A value
/// that covers the grid is computed once for each cell, and read through taps.
std::variant<GridProgram, NoStencil> lower_to_cells(const GridRequest& request, const Shape& grid);

}  // namespace vgpu::ir
