#pragma once

#include "frontend/autodiff/derivatives.hpp"

namespace vgpu::frontend {

/// A value, and the objective's gradient with respect to it.
struct Seed {
    Array value;
    Gradient gradient;
};

/// Stops a tape and goes through it backwards. It adds to `sums`, which has a place for each watched value.
std::vector<std::optional<Gradient>> propagate(Tape& tape, const std::vector<Seed>& seeds,
                                               std::vector<std::optional<Gradient>> sums);

}  // namespace vgpu::frontend
