#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/array/access.hpp"
#include "runtime/execute/device.hpp"

namespace vgpu::frontend {

/// The device of this name, opened on first use. No device is ever destroyed, so global arrays are safe.
runtime::Device& open_device(std::string_view operation, std::string_view name);
std::vector<runtime::Device*> opened_devices();

/// Opens a device that falls back to the CPU.
runtime::Device& add_device(std::string_view name, std::unique_ptr<runtime::Backend> backend);
/// Forgets a device's name, and that it was the default. Its arrays may still refer to it.
void remove_device(runtime::Device& device);

/// Where new arrays go.
runtime::Device& current_device();

/// Why `auto` picked its device. Empty until it has.
std::string why_picked();
/// The same if that is the CPU, and else empty.
std::string why_no_gpu();
/// The GPU that `auto` passed over for its speed alone, if any.
runtime::Device* open_slower_gpu(std::string_view operation);

/// What a default-constructed array stands for.
ir::Node& empty_node();

inline runtime::Device& device_of(const Array& a) { return runtime::device_of(node_of(a)); }

}  // namespace vgpu::frontend
