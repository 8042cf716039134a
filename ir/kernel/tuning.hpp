#pragma once

#include "ir/plan/plan.hpp"

// A stint is how much a group does before it ends: the run of a map, the shifts of a row kernel, or the steps
// of a tiled stencil. It changes no code and no result, and the best one depends on the GPU's memory system.

namespace vgpu::ir {

/// The stints that are worth trying beside the planned one. They suit any launch of this kernel that has as
/// many steps.
std::vector<std::int64_t> other_stints(const Step& step, const Limits& limits);

/// Shares a launch out anew. For a stencil the caller sets `Launch::steps` from the stint, and this follows
/// that.
void set_stint(const Kernel& kernel, const Limits& limits, std::int64_t stint, Launch& launch);

}  // namespace vgpu::ir
