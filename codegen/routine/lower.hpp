#pragma once

#include <vector>

#include "codegen/routine/routine.hpp"
#include "ir/kernel/body.hpp"

namespace vgpu::codegen {

/// A kernel's body as scalar code: what happens at one point between the loads and the stores.
/// Parameters, lookups and results have the target's `register_type` for their statement's type.
struct LoweredBody {
    Module module;
    /// The statement behind each parameter of `module.main`: every leaf, in order.
    std::vector<int> leaves;
};

/// Whether a body has only bools and 8- and 16-bit integers, and only ops that vector units have for those.
bool suits_narrow_registers(const ir::Body& body);

/// The results of `module.main` are the value of each store in order, and then a scatter's position.
LoweredBody lower(const ir::Body& body, const MathTarget& target);

/// Adds a helper of two parameters that computes add, multiply, maximum or minimum, and returns its number.
int add_combiner(Module& module, ir::Op combine, DType type, const MathTarget& target);

}  // namespace vgpu::codegen
