#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "ir/base/families.hpp"

namespace vgpu::ir {

/// Shaders count in 32 bits, and the last group may run past the end.
inline constexpr std::int64_t largest_gpu_count = (std::int64_t{1} << 31) - (1 << 20);

/// When stencils run in tiles.
enum class TileUse : std::uint8_t { if_faster, always, never };

/// What the planner must know about a device. The defaults describe the CPU.
struct Limits {
    /// Kernels run as groups of invocations in no order, with 32-bit addresses and bounded loops.
    bool gpu = false;
    bool has_float64 = true;
    int buffers = 64;  ///< Per kernel.
    std::int64_t buffer_bytes = std::numeric_limits<std::int64_t>::max();
    std::int64_t groups = 1;  ///< Per dispatch.
    int invocations = 1;      ///< Per group.
    int shared_bytes = 0;
    int subgroup_size = 1;  ///< The neighbouring invocations that can read each other's registers.
    /// Work may be lost unreported, so each group adds itself to a tally that the host checks.
    bool counts_groups = false;
    Family family = cpu_family();
    TileUse tiles = TileUse::if_faster;
    /// The plan is for a `Sequence`, which takes only maps, reductions, scatters and loops of those.
    bool in_sequence = false;

    /// The largest allocation. A kernel binds one that is larger than `buffer_bytes` in windows.
    std::int64_t array_bytes() const {
        if (!gpu) return buffer_bytes;
        return family.has_huge_arrays ? std::int64_t{1} << 35 : (std::int64_t{1} << 31) - 256;
    }
    /// The invocations in a group, unless a schedule has a number of its own.
    int group_size() const { return std::min(256, invocations); }
    /// Enough to fill the device. Beyond that, longer runs use the memory better.
    std::int64_t plenty_of_groups() const { return std::int64_t{8} * family.units; }

    /// A common desktop GPU, for which code is shown where there is none.
    static Limits desktop(bool has_subgroups) {
        return {.gpu = true,
                .buffers = 16,
                .buffer_bytes = std::numeric_limits<std::int32_t>::max(),
                .groups = 65535,
                .invocations = 1024,
                .shared_bytes = 32 << 10,
                .subgroup_size = has_subgroups ? 32 : 1,
                .family = gpu_family("NVIDIA", "")};
    }

    /// What OpenGL ES 3.1 guarantees.
    static Limits es31_minimum() {
        return {.gpu = true,
                .has_float64 = false,
                .buffers = 4,
                .buffer_bytes = 128 << 20,
                .groups = 65535,
                .invocations = 128,
                .shared_bytes = 16 << 10,
                .counts_groups = true,
                .family = es31_minimum_family()};
    }
};

}  // namespace vgpu::ir
