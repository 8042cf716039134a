#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/base/limits.hpp"
#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Why a value is stored rather than fused into its consumers.
enum class Cut : std::uint8_t {
    none,
    given,
    requested,
    own_kernel,
    read_from_memory,
    reshaped,
    patch,
    patched,
    read_before_patch,
    recomputation,
    buffer_limit,
    size_limit,
};

std::string_view describe(Cut cut);

/// One for each value of a graph.
using Cuts = std::vector<Cut>;

/// Decides which values to store: those that must be, and those that cost more to compute again.
Cuts choose_cuts(const Graph& graph);

/// Stores further values, until the kernel of each stored value fits the device.
void cut_to_fit(const Graph& graph, const Limits& limits, Cuts& cuts);

/// Stores what an assignment in place would read from the array that it writes. Says whether it cut.
bool cut_hazards(const Graph& graph, Cuts& cuts);

/// Whether the kernel of a patch or scatter may read an element of the base that another point writes.
bool has_hazard(const Graph& graph, const Cuts& cuts, int id);

/// Whether a stored value lives in an array that its operand has already.
bool shares_array(const Graph& graph, const Cuts& cuts, int id);

/// Whether a value is computed point by point from its operands, so that it could be fused.
bool is_mapped(const Graph& graph, const Cuts& cuts, int id);

/// The value behind any views.
int source_of_views(const Graph& graph, const Cuts& cuts, int id);

}  // namespace vgpu::ir
