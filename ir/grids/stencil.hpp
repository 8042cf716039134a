#pragma once

#include "ir/grids/lowering.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// A stencil, and what the cost model expects all its steps to take.
struct TimedStencil {
    Step step;
    double time = 0;
};

/// Finds the fastest stencil for a request. In a loop of `steps` steps, a launch takes at least two.
std::variant<TimedStencil, Refusal> plan_stencil(const GridRequest& request,
                                                 const std::vector<Stored>& arrays,
                                                 const std::vector<Series>& series, std::int64_t steps,
                                                 const Limits& limits);

/// Its tiles, in words.
std::string describe_tiles(const Step& step);

}  // namespace vgpu::ir
