#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace vgpu::cpu {

std::unique_ptr<runtime::Backend> make_backend();

}  // namespace vgpu::cpu
