#pragma once

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// Gives a stencil its stages for the interior, in which every test of a box has its usual answer.
void add_interior_stages(Step& step);
void drop_interior_stages(Step& step);
/// At least this share of the cells is in the interior. It is small where each plane has a formula of its
/// own.
double interior_share(const Step& step);

}  // namespace vgpu::ir
