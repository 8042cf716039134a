#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Takes each point through `Launch::steps` steps along its own line of some arrays. A store whose access
/// steps is made in each step, and any other after the last.
struct Sweep : BasicSchedule {
    static constexpr std::string_view name = "sweep";

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const;

    std::vector<int> feeds;  ///< As in `Repeat`.
    /// The loads that step, and that no earlier step writes to. A GPU makes them `batch` steps at a time.
    std::vector<int> ahead;
    int batch = 1;
    int invocations = 0;  ///< In a group.
};

}  // namespace vgpu::ir
