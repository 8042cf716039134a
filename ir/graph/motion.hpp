#pragma once

#include "ir/graph/graph.hpp"

// Values whose offsets and extents depend on a plan's indices.

namespace vgpu::ir {

/// The numbers of a value that may move, or how much they change.
struct Placement {
    PerAxis starts{};
    PerAxis extents{};

    friend bool operator==(const Placement&, const Placement&) = default;
};

/// While all indices are 0.
Placement placement_of(const Value& value);
/// `from` plus `times` times `change`.
Placement advanced(Placement from, const Placement& change, std::int64_t times);
/// Whether two values differ in their placement at most.
bool same_but_for_placement(const Value& a, const Value& b);

/// Makes a value's placement change by so much with an index. The caller gives its `shape` the new bounds.
void set_in_motion(Value& value, int index, const Placement& change);
bool moves_with(const Value& value, int index);
/// Whether a value's elements lie in memory as they would without room to grow: only its first long axis
/// moves.
bool is_packed(const Value& value);
/// Whether the passes can plan all the motion in a graph.
bool can_plan_motion(const Graph& graph);

}  // namespace vgpu::ir
