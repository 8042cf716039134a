#pragma once

// Gradients of functions whose own steps have none, or a needlessly dear one.

#include <functional>

#include "frontend/autodiff/tape.hpp"
#include "vgpu/iterate.hpp"

namespace vgpu::frontend {

using detail::Arrays;

/// The gradient of a complex x + iy is here df/dx + i df/dy, so that rules differ from their real forms only
/// by conjugates.
struct RuleCall {
    Arrays arguments;
    Arrays results;
    Arrays gradients;  ///< Of the results.
};
/// Gives each argument's gradient, by operations that have gradients in turn.
using Rule = std::function<Arrays(const RuleCall&)>;

/// `compute(arguments)`, whose gradient is `rule`. The results are floats or complex, of one precision. Each
/// has the shape (matrices, rows, columns), with the same number of matrices.
Arrays with_rule(const Arrays& arguments, const std::function<Arrays(const Arrays&)>& compute, Rule rule);

/// The gradients of the operands of such an entry, but for the first.
Arrays apply_rule(const Tape::Entry& entry, const Array& g);

}  // namespace vgpu::frontend
