#pragma once

#include <memory>
#include <vector>

#include "runtime/execute/tuner.hpp"

namespace vgpu::runtime {

class TileTuner;

/// The programs for a plan, step by step.
struct Programs {
    std::shared_ptr<Program> kernel;
    std::shared_ptr<Tuner> tuner;           ///< Null if there is nothing to tune.
    std::shared_ptr<TileTuner> tile_tuner;  ///< Null unless other tiles could stand in for the kernel's.
    std::vector<Programs> steps;            ///< Of the plan, or of a loop's body.
    bool moves = false;                     ///< The launch depends on the plan's indices.
    int new_kernels = 0;                    ///< In a whole plan, those that were not in memory.
};

}  // namespace vgpu::runtime
