#pragma once

#include <cstdint>
#include <limits>

namespace vgpu::ir {

struct Node;

/// No element of an integer array lies outside these. A limit of the type stands for no bound at all.
struct Bounds {
    std::int32_t least = std::numeric_limits<std::int32_t>::min();
    std::int32_t greatest = std::numeric_limits<std::int32_t>::max();

    bool are_finite() const { return least != Bounds().least && greatest != Bounds().greatest; }
};

/// What follows from a new integer node's operation and its operands' bounds.
Bounds infer_bounds(const Node& node);

}  // namespace vgpu::ir
