#pragma once

#include <utility>
#include <vector>

#include "ir/kernel/kernel.hpp"

namespace vgpu::cpu {

/// The ways to run a stage of a stencil, from the most general to the cheapest.
struct StageForms {
    const ir::Stage* anywhere = nullptr;
    /// For a layer in which the stage's tests of boxes have their usual answers.
    const ir::Stage* interior = nullptr;
    std::vector<std::pair<int, bool>> usual;  ///< As in `ir::Stencil`.
    /// If it tests one box, and each plane is a mere tap where the answer is unusual: those taps.
    std::vector<int> borders;
    std::vector<int> last_uses;  ///< The planes that it is the last to tap.
};

std::vector<StageForms> forms_of_stages(const ir::Kernel& kernel);

}  // namespace vgpu::cpu
