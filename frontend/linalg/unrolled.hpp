#pragma once

// Gaussian elimination written out for a few rows. Each entry is an array, so very many systems are solved at
// once.

#include <vector>

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

using Equation = std::vector<Array>;

/// What pivots are chosen by: |re| + |im|, as in LAPACK.
Array pivot_size(const Array& a);
/// A pivot, or 1 in place of a zero, so that a determinant stays finite.
Array as_divisor(const Array& pivot);

/// Clears the first columns below the diagonal, with partial pivoting. Gives their pivots, negated at each
/// exchange.
std::vector<Array> eliminate(std::vector<Equation>& rows, std::size_t columns);

/// Finds the first unknowns of eliminated rows, whose last entry is the right side, given the others.
std::vector<Array> substitute_back(const std::vector<Equation>& rows, const std::vector<Array>& known = {});

}  // namespace vgpu::frontend
