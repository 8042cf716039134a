#pragma once

#include <memory>

#include "runtime/host/calculator.hpp"

namespace vgpu::cpu {

std::unique_ptr<runtime::Calculator> make_calculator();

}  // namespace vgpu::cpu
