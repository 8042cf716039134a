#pragma once

#include "ir/loops/fusion.hpp"
#include "ir/schedules/stencil.hpp"

namespace vgpu::ir {

/// Reads a loop's body as a stencil. On success the step lacks only its tiles and its `Kernel::stencil`, for
/// which `stencil` is filled in.
Fusion find_stages(const LoopRequest& request, Stencil& stencil);

}  // namespace vgpu::ir
