#pragma once

#include "ir/plan/plan.hpp"

// The cost model by which ways to compute the same thing are compared. See `Family` for its unit of time.

namespace vgpu::ir {

/// Of arithmetic and transfers that go on side by side, though never perfectly.
constexpr double overlapped(double arithmetic, double transfers) {
    return std::max(arithmetic, transfers) + 0.25 * std::min(arithmetic, transfers);
}

/// Of a byte, in a launch that moves so many.
double byte_time(double bytes, const Limits& limits);
/// Of a launch that only moves bytes.
double time_to_move(double bytes, const Limits& limits);
/// Of one launch. The step needs no layout.
double time_of(const Step& step, const Limits& limits);
double time_of(const Plan& plan, const Limits& limits);

}  // namespace vgpu::ir
