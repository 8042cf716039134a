#pragma once

#include "ir/schedule.hpp"

namespace vgpu::ir {

/// Joins a reduction along rows with the kernels after it that need only each row's own results, as in a
/// softmax. A row then comes from main memory once, and from the cache in the later phases.
Schedule fuse_rows(Schedule schedule, const Limits& limits);

}  // namespace vgpu::ir
