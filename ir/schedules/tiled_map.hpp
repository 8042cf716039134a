#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// A map that reads a transposed array. A group takes a tile of `axis` and the last axis, so that it uses all
/// that it fetches.
struct TiledMap : BasicSchedule {
    static constexpr std::string_view name = "tiled map";
    static constexpr bool runs_on_cpu = false;
    static constexpr int columns = 16;
    /// The extent, and the stride along the last axis, from which tiles pay.
    static constexpr int least_side = 16;

    static bool takes_over(const Step& step);
    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(axis, rows); }

    int axis = 0;
    int rows = 0;
};

}  // namespace vgpu::ir
