#pragma once

#include <string_view>

namespace vgpu::runtime {

// These write to standard error, as far as VGPU_LOG allows. They are safe during exit.
void log_debug(std::string_view message);
void log_info(std::string_view message);
void log_warning(std::string_view message);

/// Whether `log_debug` writes, for a message that is dear to make.
bool logs_debug();

}  // namespace vgpu::runtime
