#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Runs the body at every point and stores its values. An output may be an input's buffer, if an element that
/// is written is read by the same point only. Its tuning parameter is the turns.
struct Map : BasicSchedule {
    static constexpr std::string_view name = "map";

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    std::vector<std::int64_t> tuning_parameters(const Step& step) const;
};

/// A map that runs its body `Launch::steps` times before it stores.
struct Repeat : BasicSchedule {
    static constexpr std::string_view name = "repeated map";

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const {
        for (const int load : feeds) key.add(load);
    }

    std::vector<int> feeds;  ///< For each store, the load that gives its value in the next step, or -1.
};

}  // namespace vgpu::ir
