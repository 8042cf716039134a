#pragma once

#include <initializer_list>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// Orders and merges the axes of a drafted step, so that arrays of many shapes share one kernel. Each bit set
/// of `last_axes` becomes at least one axis, in that order. Returns the number of axes before those.
int merge_axes(Step& step, std::initializer_list<unsigned> last_axes = {~0U});

/// Into how many parts a GPU must split the inner axes of a step that has no layout yet.
std::int64_t chunks_of(Step step, const Limits& limits);

/// Gives a kernel whose axes are final its schedule's details, and classifies its accesses.
void lay_out(Step& step, const Limits& limits);

// These ask the kernel's schedule, on a GPU.
void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter, Launch& launch);
std::vector<std::int64_t> tuning_parameters(const Step& step, const Limits& limits);

}  // namespace vgpu::ir
