#pragma once

#include <cstdint>

namespace vgpu::os {

/// The forks between this process and the one that first asked. No other thread survives a fork, so whatever
/// has threads compares this with its value when they started.
std::uint32_t fork_count();

}  // namespace vgpu::os
