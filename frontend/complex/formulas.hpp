#pragma once

#include <optional>

#include "frontend/complex/pair.hpp"

namespace vgpu::frontend {

/// An elementwise op on complex operands, if it has a meaning for them.
std::optional<Array> apply_to_pairs(Op op, std::span<const Pair> operands);

}  // namespace vgpu::frontend
