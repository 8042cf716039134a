#pragma once

#include "ir/plan/schedule.hpp"

namespace vgpu::ir {

/// Gives each array a buffer. An array that is no longer needed leaves its buffer to a later one, in place if
/// its last reader allows. Of the inputs, only the `donated` ones are ever written.
Plan assign_buffers(Schedule schedule, const std::vector<bool>& donated, const Limits& limits);

}  // namespace vgpu::ir
