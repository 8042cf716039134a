#pragma once

#include <optional>

#include "ir/graph/graph.hpp"
#include "ir/kernel/launch.hpp"

// All that the compiler knows about views: how a kernel's coordinates turn into those of each value that it
// uses.

namespace vgpu::ir {

/// Which element of a value each point of a kernel's domain needs. Behind a reshape only the row-major
/// position is known; elsewhere each coordinate is.
struct Index {
    AxisMap coordinates;
    std::optional<Affine> position;
    std::vector<Rates> drift;  ///< Of the coordinates' starts. Empty if none moves.

    static Index identity(const Shape& shape) { return {AxisMap::identity(rank_of(shape))}; }

    /// Where a view reads, or an update writes.
    static Index of_map(const Value& value) {
        return {.coordinates = value.map, .drift = value.motion.starts};
    }
    friend bool operator==(const Index&, const Index&) = default;
};

/// `inner` after `outer`, where `inner` has `rank` source axes.
AxisMap compose(const AxisMap& inner, int rank, const AxisMap& outer);

/// The row-major position in an array of `shape` that an index picks.
Affine address_of(const Index& index, const Shape& shape);

/// The index into operand `k` of a fused value: elementwise, a view, a gather's positions or an update.
Index operand_index(const Graph& graph, const Value& value, int k, const Index& index);

/// The points of `domain` at which `index` falls in the region of an update with steps of 0 or 1. Neither may
/// move.
Box region_of(const Graph& graph, const Value& update, const Index& index, const Shape& domain);

/// If a view or restride stands still and is one contiguous run of its source, where that run starts.
std::optional<std::int64_t> contiguous_start(const Graph& graph, const Value& view);

/// Whether a value is a view of all its source's elements, in their order.
bool is_reshape(const Graph& graph, const Value& value);
/// The value behind any such views.
int behind_reshape(const Graph& graph, int id);

/// Whether two addresses agree at every point of a domain.
bool same_address(const Affine& a, const Affine& b, const Shape& domain);

/// Whether two indices with coordinates can never pick the same element of an array of rank `rank`.
bool are_disjoint(const Index& first, const Index& second, int rank, const Shape& domain);

}  // namespace vgpu::ir
