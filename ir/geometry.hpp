#pragma once

#include <algorithm>

#include "ir/plan.hpp"

// How a GPU shares a kernel's domain among groups and invocations.

namespace vgpu::ir {

/// The invocations in a group, for every kind of kernel but a stencil.
constexpr int group_size(const Limits& limits) { return std::min(256, limits.invocations); }

/// The part of a matrix product that one group computes.
struct MatmulTile {
    MatmulTile(const Kernel& kernel, const Limits& limits)
        : rows(group_size(limits) / invocations_across * 4 * kernel.blocks),
          columns(invocations_across * 4 * kernel.blocks) {}

    static constexpr int invocations_across = 16;
    static constexpr int depth = 16;  ///< How far one turn advances along the inner axis.
    int rows;
    int columns;
};

/// The part of a map with a `tiled_axis` that one group computes, in `run` turns along the last axis.
struct MapTile {
    MapTile(const Kernel& kernel, const Limits& limits)
        : invocations_across(columns / run / kernel.lanes), rows(group_size(limits) / invocations_across) {}

    static constexpr int columns = 64;
    static constexpr int run = 4;
    int invocations_across;
    int rows;
};

/// The longest scan that one kernel does, along contiguous elements or else across them.
constexpr std::int64_t longest_scan(bool across) { return across ? 64 : 2048; }

/// The most turns for which a row kernel can keep a value from one phase to another, in registers.
inline constexpr int longest_kept_run = 4;

std::int64_t longest_map_run(const Kernel& kernel);

/// Chooses the lanes of a kernel whose axes are final, and the groups, run, team and chunks of its launch.
void share_out(Step& step, const Limits& limits);

}  // namespace vgpu::ir
