#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/base/limits.hpp"
#include "ir/base/types.hpp"

namespace vgpu::ir {

struct Kernel;
struct Launch;
struct Step;

/// How much a group does before it ends. It changes no code and no result, and the best one depends on the
/// GPU's memory system. None stands for the planned one.
using TuningParameter = std::optional<std::int64_t>;

/// A schedule says how a kernel goes through its domain. Each has a `name`, and redefines what it needs of
/// this.
struct BasicSchedule {
    static constexpr bool runs_on_cpu = true;
    static constexpr int inner_rank = 0;  ///< The last axes, over which it combines values.
    static constexpr int own_flops = 0;   ///< For each point, beside those of the bodies.
    struct Arguments {};                  ///< Its own part of a `Launch`.

    /// Whether it would do better than the schedule that a GPU's step was drafted with.
    static bool takes_over(const Step& /*step*/) { return false; }
    /// Settles its own fields and the kernel's lanes, for a domain whose axes are final.
    void choose(Step& /*step*/, const Limits& /*limits*/) {}
    /// Into how many parts a GPU must split the inner axes.
    std::int64_t chunks(const Step& /*step*/, const Limits& /*limits*/) const { return 1; }
    /// Shares a launch out among a GPU's groups. It runs again whenever the extents or the parameter change.
    void share_out(const Kernel& /*kernel*/, const Limits& /*limits*/, TuningParameter,
                   Launch& /*launch*/) const {}
    /// Those that are worth trying beside the planned one.
    std::vector<std::int64_t> tuning_parameters(const Step& /*step*/) const { return {}; }
    /// Adds the fields that its code depends on.
    void add_to(Key& /*key*/) const {}
};

}  // namespace vgpu::ir
