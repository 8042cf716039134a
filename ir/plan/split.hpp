#pragma once

#include <vector>

#include "ir/base/limits.hpp"
#include "ir/graph/trace.hpp"

namespace vgpu::ir {

/// The roots of evaluations that run one after another, each on one device.
using Parts = std::vector<std::vector<NodeRef>>;

/// Splits a trace for a GPU, so that the CPU gets only the work that needs LAPACK, or a float64 that the GPU
/// lacks, and any that would not repay its transfers. Gives no parts if one device gets all.
Parts split_around_cpu_work(const Trace& trace, const Limits& limits);

}  // namespace vgpu::ir
