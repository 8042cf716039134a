#pragma once

#include <optional>
#include <vector>

#include "frontend/linalg/batch.hpp"
#include "ir/graph/lapack.hpp"

namespace vgpu::frontend {

using ir::LapackRoutine;

/// The fields that a routine gives, as matrices. They have no gradient.
std::vector<Array> run_lapack(LapackRoutine routine, const Array& a, const std::optional<Array>& b = {});

}  // namespace vgpu::frontend
