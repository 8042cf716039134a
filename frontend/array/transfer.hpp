#pragma once

// Elements on their way between the host and a device.

#include <cstddef>
#include <span>
#include <vector>

#include "frontend/array/checks.hpp"
#include "runtime/execute/device.hpp"

namespace vgpu::frontend {

Array upload(runtime::Device& device, const Shape& shape, DType type, std::span<const std::byte> data);
/// A vector on the device of `beside`. The host rounds the numbers, so that all devices get the same ones.
Array uploaded(const std::vector<double>& numbers, DType type, const Array& beside);

/// Waits for the elements, dense and row-major.
std::vector<std::byte> download(Name name, const Array& a);
/// The same, into room that the caller has.
void download_to(Name name, const Array& a, void* data);

}  // namespace vgpu::frontend
