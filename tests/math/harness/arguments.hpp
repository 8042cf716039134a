#pragma once

#include "numbers.hpp"

namespace vgpu::test {

/// Pairs of elements of one type. A function of one argument reads `x`.
struct Arguments {
    DType type;
    Column x;
    Column y;
};

/// Every pair of the type's edge cases, and then `count` random pairs that favour the difficult places.
Arguments draw_arguments(DType type, int count, std::uint64_t seed = 0);

}  // namespace vgpu::test
