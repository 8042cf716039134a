#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Runs its bodies one after another on each row of a 2-d domain. A body either reduces the row or maps it,
/// and may load its row's total, or its own element, from an earlier one. Its tuning parameter is the rows
/// per team.
struct Rows : BasicSchedule {
    static constexpr std::string_view name = "row kernel";
    static constexpr int inner_rank = 1;
    static constexpr std::int64_t longest_on_cpu = 4096;
    struct Arguments {
        std::int64_t rows_per_team = 1;  ///< A team takes these one after another.
    };

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    std::vector<std::int64_t> tuning_parameters(const Step& step) const;
    void add_to(Key& key) const { key.add(batch); }

    int batch = 1;  ///< As in `Reduce`.
};

}  // namespace vgpu::ir
