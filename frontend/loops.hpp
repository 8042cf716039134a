#pragma once

#include <span>

#include "frontend/access.hpp"

namespace vgpu::frontend {

/// The step numbers of the loops whose bodies this thread is tracing, the outermost first.
std::span<const Array> open_steps();

}  // namespace vgpu::frontend
