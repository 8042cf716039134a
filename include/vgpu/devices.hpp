#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vgpu/array.hpp"

namespace vgpu {

/// The names of the devices that this machine has, such as "cpu", "gl", "gles" and "gl:0".
std::vector<std::string> devices();
/// The name of the device that new arrays go to. At first VGPU_DEVICE picks it.
std::string default_device();
/// Makes new arrays, on all threads, go to this device, or to the best one for "auto".
void set_default_device(std::string_view name);

/// Plans the arrays together and submits their work, without waiting for it.
void eval(const std::vector<Array>& arrays);
template <detail::ArrayLike... Arrays>
void eval(const Arrays&... arrays) {
    vgpu::eval(std::vector<Array>{arrays...});
}

/// Waits for the work that has been submitted to any device.
void synchronize();

/// Whether later evaluations use the driver's float32 built-ins, which are faster and less accurate.
void set_fast_math(bool enabled);

}  // namespace vgpu
