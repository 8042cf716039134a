#pragma once

#include <algorithm>
#include <span>

#include "backend_cpu/blocks/job.hpp"

namespace vgpu::cpu {

/// A job's scalar arguments as one step of a loop sees them, at first step 0.
class StepScalars {
public:
    StepScalars(const Job& job, Scratch& scratch)
        : all_(job.scalars), first_(job.kernel.series.first), series_(job.kernel.series.count) {
        if (series_ == 0) return;
        current_ = scratch.array<ir::Bits>(first_ + series_);
        std::copy_n(all_.begin(), current_.size(), current_.begin());
    }

    /// The same place in every step.
    std::span<const ir::Bits> values() const { return series_ == 0 ? all_ : current_; }

    /// Moves to a step, and tells the callers that use the values.
    void select(std::int64_t step, std::span<BlockCaller> callers) {
        if (series_ == 0) return;
        std::ranges::copy(all_.subspan(first_ + step * series_, series_), current_.begin() + first_);
        for (BlockCaller& caller : callers) caller.reread_scalars();
    }

private:
    std::span<const ir::Bits> all_;
    std::span<ir::Bits> current_;
    int first_;
    int series_;
};

}  // namespace vgpu::cpu
