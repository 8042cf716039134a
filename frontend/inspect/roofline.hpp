#pragma once

#include "runtime/execute/device.hpp"

namespace vgpu::frontend {

/// The best that a device was seen to do on plain float32 work.
struct Roofline {
    double bytes_per_second = 0;
    double flops_per_second = 0;
};

/// Runs kernels on a device for a moment, outside any profile. Throws if they fail.
Roofline measure_roofline(runtime::Device& device);
/// The same, but only on the first call for one of the opened devices.
Roofline roofline_of(runtime::Device& device);

}  // namespace vgpu::frontend
