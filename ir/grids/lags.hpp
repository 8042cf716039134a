#pragma once

#include "ir/schedules/stencil.hpp"

namespace vgpu::ir {

/// Finds how far a step looks, and how far around a cell each stage is needed.
void measure_reach(Stencil& stencil);

/// Makes a stencil stream. Each stage runs as late as it can, so that it reads layers which are kept anyway.
void make_streaming(Stencil& stencil);

}  // namespace vgpu::ir
