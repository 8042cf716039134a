#pragma once

#include "solvers.hpp"

// Solvers that index by arrays. unstructured.py has them for the peers.

namespace bench {

/// Of `points` in 16 dimensions, with 32 clusters.
Solver k_means(std::int64_t points, std::int64_t steps);
/// A stiffness matrix, in seven slots a row, on a mesh of triangles with `side` nodes along each axis.
Solver assembly(std::int64_t side, std::int64_t steps);
// Conjugate gradients on a matrix with that mesh's pattern.
Solver cg_by_scatter(std::int64_t side, std::int64_t steps);
Solver cg_by_padded_rows(std::int64_t side, std::int64_t steps);
/// A plasma in one dimension, with 2,048 particles for each cell.
Solver particles(std::int64_t count, std::int64_t steps);
/// Finds the edges in a 16:9 picture of bytes.
Solver frame(std::int64_t width, std::int64_t steps);

}  // namespace bench
