#pragma once

#include <map>
#include <vector>

#include "codegen/routine/routine.hpp"

namespace vgpu::codegen::gpu {

/// Long work for one side of a `select` or an `and`, which a branch can skip where the other operand decides.
/// Neighbouring invocations often agree on that, as they do on a mask of a region or of a checkerboard.
struct Guard {
    int condition = 0;
    bool holds = true;      ///< The condition's value where the work is needed.
    std::vector<int> work;  ///< In order. Only the last is read from outside.
};

/// By the instruction that reads their work. No two overlap.
std::map<int, Guard> find_guards(const Module& module, const Routine& routine);

}  // namespace vgpu::codegen::gpu
