#pragma once

#include <functional>
#include <memory>

namespace vgpu::gl {

// Drivers hang in a forked child, and take themselves apart during exit in an order that nobody controls.
// This file knows when that is.

/// Whether this process is a fork of one that had asked this. It has none of that one's threads.
bool in_forked_child();

bool drivers_are_alive();
/// Throws an `Error` that says why, if no driver may be called any more. Call it before one is loaded.
void require_living_drivers();

/// Has `action` run as soon as the process starts to exit, unless the result has been dropped by then.
/// Call it after the driver is loaded.
[[nodiscard]] std::shared_ptr<void> before_exit(std::function<void()> action);

}  // namespace vgpu::gl
