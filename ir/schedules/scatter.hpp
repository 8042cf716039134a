#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Writes the body's value at a computed position, or combines it with what is there, as if in order. On a
/// GPU positions may repeat only where it combines integers, which it does by atomics.
struct Scatter : BasicSchedule {
    static constexpr std::string_view name = "scatter";

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(shared_bins); }

    bool unique = false;  ///< No position repeats.
    /// If not 0, a group combines its points in so many bins of shared memory, and only then with the buffer.
    int shared_bins = 0;
};

}  // namespace vgpu::ir
