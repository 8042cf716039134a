#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace vgpu::os {

bool is_main_thread();

/// As `std::atexit`, for a handler that needs the exit status.
void at_exit_with_status(void (*handler)(int status, void* unused));

/// The path of a program, or an empty one. Relative folders in PATH are not trusted.
std::filesystem::path find_program(const std::string& program);

/// Runs a command without a shell, and says whether it succeeded. All that it prints goes to the file `log`.
/// Throws if it cannot start, or if it is stopped because it was cancelled or took too long.
bool run_command(std::vector<std::string> command, const std::string& log,
                 std::chrono::milliseconds time_limit, const std::atomic<bool>& cancelled);

}  // namespace vgpu::os
