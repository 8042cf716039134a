#pragma once

#include "runtime/execute/device.hpp"

namespace vgpu::frontend {

/// The best that a device was seen to do on plain float32 work.
struct Roofline {
    double bytes_per_second = 0;
    double flops_per_second = 0;
};

/// The first call for a device runs kernels on it for a moment, outside any profile. Throws if they fail.
Roofline roofline_of(runtime::Device& device);

}  // namespace vgpu::frontend
