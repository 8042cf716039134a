#pragma once

#include "ir/plan/plan.hpp"

// Kernels over all pairs of some elements, such as forces and distances. Arithmetic alone limits them.

namespace vgpu::ir {

/// Whether many points of a step's first body share each element that it loads.
bool pairs_elements(const Step& step);

/// Makes the terms of long float32 sums cheaper, at the price of some ULP in each: a division by powers of a
/// square root becomes products of the GPU's inverse root, and products fuse with additions.
void lighten_sums(Step& step, const Limits& limits);

}  // namespace vgpu::ir
