#pragma once

// Factorisations for a GPU, as loops over blocks of columns. All steps have the same shapes, so each loop is
// planned once.

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

struct Eliminated {
    Array rows;  ///< With anything below the diagonal.
    Array sign;  ///< Of the exchanges, for each matrix.
};

/// Makes the square left part of each matrix upper triangular, with partial pivoting.
Eliminated eliminate_in_blocks(const Array& a);
Array solve_lower_in_blocks(const Array& a, const Array& b);
/// The lower factor, with anything above its diagonal.
Array cholesky_in_blocks(const Array& a);

}  // namespace vgpu::frontend
