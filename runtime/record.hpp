#pragma once

#include <span>

#include "ir/node.hpp"

namespace vgpu::runtime {

/// Makes a node as `ir::make_node` does, and evaluates what would otherwise keep too much alive.
ir::NodeRef record(const ir::Operation& operation, std::span<ir::Node* const> operands);

}  // namespace vgpu::runtime
