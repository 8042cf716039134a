#pragma once

#include <memory>

#include "backend_gl/worker.hpp"
#include "runtime/execute/backend.hpp"

namespace vgpu::gl {

/// A timer whose marks are timestamp queries, so they make nobody wait. The driver must have those.
std::unique_ptr<runtime::Timer> make_query_timer(std::shared_ptr<Worker> worker);

}  // namespace vgpu::gl
