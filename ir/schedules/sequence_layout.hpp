#pragma once

#include "ir/kernel/launch.hpp"

namespace vgpu::ir {

/// The numbers of a `Sequence`. A rate of the step is that of the innermost loop around its body.
struct SequenceLayout {
    struct Domain {
        Shape bounds;
        std::vector<Moving> extents;
    };

    std::vector<Domain> domains;  ///< By body.
    std::vector<Affine> addresses;
    std::vector<Box> boxes;
    std::vector<std::int64_t> steps;  ///< By loop.
    // By slot, in words.
    std::vector<std::int64_t> starts;
    std::vector<std::int64_t> sizes;
};

}  // namespace vgpu::ir
