#pragma once

#include "ir/grids/cells.hpp"

namespace vgpu::ir {

/// Joins a product that only one sum or difference needs with that, so that the two round once. The other
/// term must be no product, so `x * y - x * y` stays zero. It is decided here, and not for each body, so that
/// no result depends on where tiles end.
void contract_products(GridProgram& program);

}  // namespace vgpu::ir
