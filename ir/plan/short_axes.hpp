#pragma once

#include "ir/base/limits.hpp"
#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Writes out the short sums over all pairs of some elements, as of the squares in a distance. They are then
/// elementwise work, and fuse into the reduction that takes them.
Graph unroll_short_sums(const Graph& graph, const Limits& limits);

/// Adds the reduction that a matrix product is.
int product_as_sum(Graph& graph, const Value& product);
/// The same for all the products in a graph.
Graph products_as_sums(const Graph& graph);

}  // namespace vgpu::ir
