#pragma once

#include "ir/grids/lowering.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

/// Finds the fastest stencil for a request. In a loop of `steps` steps, a launch takes at least two.
std::variant<Step, NoStencil> plan_stencil(const GridRequest& request, const std::vector<Stored>& arrays,
                                           const std::vector<Series>& series, std::int64_t steps,
                                           const Limits& limits);

bool has_rival_tiles(const Step& step, const Limits& limits);
/// The same stencil in a few other tiles, which give the same bits: the best with fewer steps in flight, with
/// more, with other blocks of cells and with other groups.
std::vector<Step> rival_tiles(const Step& step, std::int64_t steps, const Limits& limits);

/// Gives a stencil's partial totals their room, and drafts the reduction of one such array to a total for
/// each step.
Step finish_total(Step& stencil, int partial, int whole, Op combination, TaskList& list);

/// Its tiles, in words.
std::string describe_tiles(const Step& step);

}  // namespace vgpu::ir
