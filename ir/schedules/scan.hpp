#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Stores the running combination of the body's value along the last axis.
struct Scan : BasicSchedule {
    static constexpr std::string_view name = "scan";
    static constexpr int inner_rank = 1;

    /// The longest scan that one GPU kernel does, of `lines` lines along contiguous elements or else across
    /// them.
    static std::int64_t longest(std::int64_t lines, std::int64_t length, bool across);

    void choose(Step& step, const Limits& limits);
    void add_to(Key& key) const { key.add(across, batch); }

    bool across = false;  ///< Neighbours in memory belong to different lines.
    int batch = 1;        ///< As in `Reduce`.
};

}  // namespace vgpu::ir
