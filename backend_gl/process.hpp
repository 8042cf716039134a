#pragma once

#include <functional>
#include <memory>

namespace vgpu::gl {

// Drivers hang in a forked child, and take themselves apart during exit in an order that nobody controls.
// This file knows when that is.

/// Whether this process is a fork of one that had called `watch_process`. It has none of that one's threads.
bool in_forked_child();

bool drivers_are_alive();
/// Throws an `Error` that says why, if no driver may be called any more.
void require_living_drivers();

/// Starts to watch for forks and for exit. Call it before a driver is loaded.
void watch_process();

/// Has `action` run as soon as the process starts to exit, unless the result has been dropped by then.
/// Call it after the driver is loaded.
[[nodiscard]] std::shared_ptr<void> before_exit(std::function<void()> action);

}  // namespace vgpu::gl
