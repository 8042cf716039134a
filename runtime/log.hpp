#pragma once

#include <string_view>

namespace vgpu::runtime {

// These write to standard error, as far as VGPU_LOG allows. They are safe during exit.
void log_debug(std::string_view message);
void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace vgpu::runtime
