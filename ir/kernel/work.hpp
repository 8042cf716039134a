#pragma once

#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"

namespace vgpu::ir {

/// The useful work of a launch. What a tile's halo repeats, or a cache misses twice, does not count.
struct Work {
    std::int64_t bytes = 0;  ///< Each element that is read or written, once.
    double flops = 0;        ///< Operations on floats, each at its cost in the op table.
};

Work work_of(const Kernel& kernel, const Launch& launch);

}  // namespace vgpu::ir
