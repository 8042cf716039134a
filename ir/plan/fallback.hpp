#pragma once

#include <optional>
#include <string>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// Why a device cannot run a plan that was made for it, if it cannot.
std::optional<std::string> find_fallback_reason(const Plan& plan, const Limits& limits);

}  // namespace vgpu::ir
