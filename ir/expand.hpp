#pragma once

#include "ir/graph.hpp"

namespace vgpu::ir {

/// Rewrites the ops that are serial by nature into ones that a GPU runs in parallel with a fixed result:
/// long scans into short ones, and scatters with repeated positions into a sort and a scatter without.
Graph expand_serial_ops(const Graph& graph);

}  // namespace vgpu::ir
