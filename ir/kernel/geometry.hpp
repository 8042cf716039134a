#pragma once

#include <algorithm>

#include "ir/plan/plan.hpp"

// How a GPU shares a kernel's domain among groups and invocations.

namespace vgpu::ir {

/// The invocations in a group, for every kind of kernel but a stencil.
constexpr int group_size(const Limits& limits) { return std::min(256, limits.invocations); }

/// The part of a matrix product that one group computes.
struct MatmulTile {
    MatmulTile(const Kernel& kernel, const Limits& limits)
        : invocations_across(kernel.narrow ? 4 : 16),
          rows(group_size(limits) / invocations_across * 4 * kernel.blocks),
          columns(invocations_across * 4 * kernel.blocks) {}

    static constexpr int depth = 16;  ///< How far one turn advances along the inner axis.
    int invocations_across;
    int rows;
    int columns;
};

/// The part of a map with a `tiled_axis` that one group computes.
struct MapTile {
    MapTile(const Kernel& kernel, const Limits& limits)
        : invocations_across(columns / kernel.lanes), rows(group_size(limits) / invocations_across) {}

    static constexpr int columns = 16;
    static constexpr int least_side =
        16;  ///< The extent, and the stride along the last axis, from which tiles pay.
    int invocations_across;
    int rows;
};

/// The keys that one group sorts or merges in shared memory.
struct SortTile {
    SortTile(DType type, const Limits& limits);

    int per_invocation = 7;  ///< Odd, so that neighbouring invocations use different banks of that memory.
    int keys;
};

/// The longest scan that one kernel does, of `lines` lines along contiguous elements or else across them.
constexpr std::int64_t longest_scan(std::int64_t lines, bool across) {
    if (across) return 64;
    return lines < 512 ? 2048 : 32768;
}

inline constexpr std::int64_t most_rows_per_team = 4;

std::int64_t longest_map_run(const Kernel& kernel);

/// These set a map's run or a row kernel's rows per team, and the groups that the domain then takes.
void set_run(const Kernel& map, const Limits& limits, std::int64_t run, Launch& launch);
void set_rows_per_team(const Limits& limits, std::int64_t rows_per_team, Launch& launch);

/// Chooses the lanes and the batch of a kernel whose axes are final, and the groups, run, team and chunks of
/// its launch.
void share_out(Step& step, const Limits& limits);

}  // namespace vgpu::ir
