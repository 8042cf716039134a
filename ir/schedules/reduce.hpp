#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Combines the body's values over the last axes. Totals are dense over the other axes, one chunk after
/// another unless it uses the workspace. On a GPU, one over all axes may also have the stores of a map, and
/// any further bodies are epilogues: maps over the totals, each of which may load the results before it.
struct Reduce : BasicSchedule {
    static constexpr std::string_view name = "reduction";

    void choose(Step& step, const Limits& limits);
    std::int64_t chunks(const Step& step, const Limits& limits) const;
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(inner_rank, across, batch, fuses_products, staged); }

    int inner_rank = 1;
    bool across = false;  ///< Neighbours in memory belong to different totals, as in column sums.
    int batch = 1;  ///< How often an invocation takes its lanes in one turn, so that their loads overlap.
    bool fuses_products = false;  ///< Each term is a product, which is rounded only with the sum.
    /// If not 0, each leaf is the same in all rows or all along one. A group then shares the former in shared
    /// memory, so many batches at a time.
    int staged = 0;
};

/// Schedules a drafted step as a reduction over the axes whose bits are set.
void reduce_over(unsigned axes, Step& step);

}  // namespace vgpu::ir
