#pragma once

#include <memory>
#include <vector>

#include "backend_gl/driver.hpp"

namespace vgpu::gl {

// Both make contexts current, so they need a thread that is not the application's.

/// Opens the best driver that meets the request, or throws an `Error` that lists what was tried.
std::unique_ptr<Driver> open_driver(const Request& request);

/// Tries every adapter with both APIs.
std::vector<Adapter> probe_adapters();

}  // namespace vgpu::gl
