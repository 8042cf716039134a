#pragma once

#include <algorithm>

#include "ir/plan.hpp"

// How a GPU shares a kernel's domain among groups and invocations.

namespace vgpu::ir {

/// The invocations in a group, for every kind of kernel but a stencil.
constexpr int group_size(const Limits& limits) { return std::min(256, limits.invocations); }

/// The part of a matrix product that one group computes. Each invocation has `block` x `block` elements.
struct MatmulTile {
    explicit constexpr MatmulTile(const Limits& limits)
        : rows(group_size(limits) * block * block / columns) {}

    static constexpr int block = 4;
    static constexpr int columns = 64;
    static constexpr int depth = 16;  ///< How far one turn advances along the inner axis.
    int rows;
};

/// Chooses the lanes of a kernel whose axes are final, and the groups, run, team and chunks of its launch.
void share_out(Step& step, const Limits& limits);

}  // namespace vgpu::ir
