#pragma once

#include "ir/base/limits.hpp"
#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Rewrites the ops that would leave a GPU idle into ones that it runs in parallel with a fixed result:
/// long scans into short ones, scatters with repeated positions into a sort and a scatter without, and
/// products of tiny matrices into sums.
Graph expand_for_gpu(const Graph& graph, const Limits& limits);

}  // namespace vgpu::ir
