#pragma once

#include "ir/plan/plan.hpp"

// A tuning parameter is how much a group does before it ends: the run of a map, the rows per team of a row
// kernel, or the steps of a tiled stencil. It changes no code and no result, and the best one depends on the
// GPU's memory system.

namespace vgpu::ir {

/// The parameters that are worth trying beside the planned one. They suit any launch of this kernel that has
/// as many steps.
std::vector<std::int64_t> other_tuning_parameters(const Step& step, const Limits& limits);

/// Shares a launch out anew. For a stencil the caller sets `Launch::steps` from the parameter, and this
/// follows that.
void set_tuning_parameter(const Kernel& kernel, const Limits& limits, std::int64_t parameter, Launch& launch);

}  // namespace vgpu::ir
