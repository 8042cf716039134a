#pragma once

#include "ir/plan/schedule.hpp"

// Passes that join kernels which follow one another into one kernel with phases.

namespace vgpu::ir {

/// The longest row that the CPU takes through several phases.
inline constexpr std::int64_t longest_cpu_row = 4096;

/// Joins a reduction along rows with the kernels after it that need only each row's own results, as in a
/// softmax. A row then comes from main memory once, and from the cache in the later phases.
Schedule fuse_rows(Schedule schedule, const Limits& limits);

/// Lets a GPU's matrix product apply the map that alone needs it, such as a bias and an activation.
Schedule fuse_epilogues(Schedule schedule, const Limits& limits);

}  // namespace vgpu::ir
