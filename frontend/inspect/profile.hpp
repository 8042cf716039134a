#pragma once

#include <string>

namespace vgpu::frontend {

/// For `report`: a table for each device that has a profile.
std::string profile_tables();

}  // namespace vgpu::frontend
