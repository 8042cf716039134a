#pragma once

#include "frontend/autodiff/tape.hpp"
#include "frontend/loops/body.hpp"

namespace vgpu::frontend {

/// A loop that a tape holds as one entry. Its operands are the initial states, and then the captures.
struct TapedLoop {
    TapedLoop(TracedBody traced, std::int64_t runs);

    /// Which states a gradient passes through, given the operands that it is taken for.
    std::vector<bool> active_states(const std::vector<std::optional<std::size_t>>& sources) const;

    TracedBody body;
    std::int64_t steps;
    std::vector<Array> captures;  ///< The floats from outside that the body uses.
};

/// Otherwise the loop's steps go on the tape one by one.
bool is_worth_a_backward_loop(const TracedBody& body, std::int64_t steps);

/// The gradient for each operand of a loop's entry that has a source, given those of some of its results.
std::vector<std::optional<Array>> pull_back_loop(const Tape::Entry& entry,
                                                 const std::vector<std::optional<Array>>& gradients);

}  // namespace vgpu::frontend
