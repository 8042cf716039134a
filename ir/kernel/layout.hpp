#pragma once

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// Gives a drafted kernel its final form. It orders and merges the axes of the domain, so that arrays of many
/// shapes share one kernel, classifies the accesses, and shares out the work.
/// A reduction or scan runs along the axes whose bits are set in `inner_axes`.
Step lay_out(Step step, const Limits& limits, unsigned inner_axes = 0);

/// Sets the walk, alignment and clamping of each access from the launch's numbers.
void classify_accesses(Step& step);

}  // namespace vgpu::ir
