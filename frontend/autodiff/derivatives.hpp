#pragma once

#include "frontend/autodiff/tape.hpp"

namespace vgpu::frontend {

/// The gradient of an objective with respect to one value.
struct Gradient {
    Array value;
    /// Masks, each of the value's shape or 0-d. If there are any, the objective uses only the elements that
    /// one of them selects. The others have the gradient 0, even where their slope is infinite or NaN.
    std::vector<Array> used;
    int deferred_masks =
        0;  ///< The longest chain of masks that are not made yet, each of which needs the next.

    friend Gradient operator+(const Gradient& a, const Gradient& b);
};

/// The gradient for operand `k` of an entry, given that of its result. Empty where it is zero.
std::optional<Gradient> pull_back(const Tape::Entry& entry, std::size_t k, const Gradient& g);

/// For an entry that takes a small part of its first operand: that operand's gradient so far, with this
/// entry's share added where it belongs. It costs only what it touches. Empty for any other entry.
std::optional<Gradient> add_in_place(const Tape::Entry& entry, const Gradient& g,
                                     const std::optional<Gradient>& sum);

}  // namespace vgpu::frontend
