#pragma once

#include "workloads.hpp"

namespace bench {

/// A time loop with constants of its own, and a first state that keeps it stable.
struct Solver {
    Arrays state;
    /// Takes the step's number. In `iterate` that is an array, and the integer is negative.
    std::function<Arrays(const vgpu::Array& traced, std::int64_t plain, Arrays)> step;
};

/// Between -1 and 1, and the same in every library.
vgpu::Array pattern(const vgpu::Shape& shape, int seed);
Solver without_clock(Arrays state, const std::function<Arrays(Arrays)>& step);

/// Each is made from a size, and the steps of one call.
const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& solvers();

}  // namespace bench
