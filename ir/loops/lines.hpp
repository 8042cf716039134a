#pragma once

#include <optional>

#include "ir/graph/graph.hpp"

// What the passes on loops along an axis share.

namespace vgpu::ir {

/// The state's input and then each value of it, if a step only changes it by updates that move. Else empty.
std::vector<int> versions_of(const Graph& body, int state);

/// The one axis along which a map's start moves with the step, if the map takes a single place on that axis.
std::optional<int> swept_axis(const AxisMap& map, const std::vector<Rates>& drift);

}  // namespace vgpu::ir
