#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Has no body. The domain is (rows, n). It sorts the rows of its dense input stably.
/// A GPU first sorts each tile of a row on its own, and then merges pairs of runs, pass by pass. It writes
/// the keys even if it gives their order.
struct Sort : BasicSchedule {
    static constexpr std::string_view name = "sort";
    struct Arguments {
        std::int64_t tiles_per_run = 0;  ///< For a merge.
    };

    /// Of a tile in shared memory. It is odd, so that neighbouring invocations use different banks.
    static int keys_per_invocation(DType type, const Limits& limits);

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(gives_order, merges); }

    bool gives_order = false;  ///< The last buffer has the int32 positions of the keys.
    bool merges = false;
};

}  // namespace vgpu::ir
