#pragma once

#include <memory>

#include "runtime/execute/executor.hpp"
#include "runtime/host/calculator.hpp"

namespace vgpu::runtime {

/// Where a device does the work that is too small for a plan. The device's lock guards it.
struct Host {
    /// Null unless the host holds the elements.
    std::byte* data_of(const Buffer& buffer) const {
        return buffer.home == &executor && !buffer.spoiled
                   ? calculator->address_of(buffer.allocation.memory())
                   : nullptr;
    }

    Executor& executor;
    const bool is_of_gpu;
    const std::unique_ptr<Calculator> calculator = executor.backend().make_calculator();  ///< May be null.
};

}  // namespace vgpu::runtime
