#pragma once

#include "frontend/tape.hpp"

namespace vgpu::frontend {

/// What an operation adds to the gradient of its operand `k`, given the gradient `g` of its result.
/// It is nothing where the result is a step function of the operand.
std::optional<Array> pull_back(const Tape::Entry& entry, std::size_t k, const Array& g);

}  // namespace vgpu::frontend
