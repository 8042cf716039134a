#pragma once

#include <optional>
#include <string>

#include "ir/plan/cuts.hpp"
#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// Makes the step for a loop, still without buffers. A pointwise body keeps its state in registers, a stencil
/// is tiled in time where that pays, and any other body replays its plan.
Step plan_loop(const LoopBody& body, std::int64_t steps, const Limits& limits);

}  // namespace vgpu::ir
