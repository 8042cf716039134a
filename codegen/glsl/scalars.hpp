#pragma once

#include "codegen/glsl/source.hpp"

namespace vgpu::codegen::glsl {

/// The global name of a scalar argument: a uniform, or a variable that `open_step_loop` sets.
std::string scalar_argument(Source& source, const ir::Statement& scalar);

/// Opens the loop over a launch's steps in `main`, and gives the series their values.
void open_step_loop(Source& source);

}  // namespace vgpu::codegen::glsl
