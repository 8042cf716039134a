#pragma once

#include <span>

#include "ir/node.hpp"

namespace vgpu::runtime {

/// Makes a node as `ir::make_node` does, but first evaluates any operand with too much pending behind it.
ir::NodeRef record(const ir::Operation& operation, std::span<const ir::NodeRef> operands);

}  // namespace vgpu::runtime
