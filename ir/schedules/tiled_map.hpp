#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// A map that reads a transposed array. A group takes a square tile of `axis` and the last axis. It loads
/// that array along `axis`, and turns it round in shared memory. Its tuning parameter is the tiles that a
/// group takes.
struct TiledMap : BasicSchedule {
    static constexpr std::string_view name = "tiled map";
    static constexpr bool runs_on_cpu = false;
    /// The extent, and the stride along the last axis, from which tiles pay.
    static constexpr int least_side = 16;

    static bool takes_over(const Step& step);
    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    std::vector<std::int64_t> tuning_parameters(const Step& step) const;
    void add_to(Key& key) const {
        key.add(axis, side);
        for (const int load : turned) key.add(load);
    }

    int axis = 0;
    int side = 0;
    std::vector<int> turned;  ///< The statements that load through shared memory.
};

}  // namespace vgpu::ir
