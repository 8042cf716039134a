#pragma once

// Single elements of arrays that the host holds. The caller has the lock of their device.

#include <optional>

#include "runtime/host/host.hpp"

namespace vgpu::runtime {

/// Carries out an array's pending writes of known elements, if that can be done in place.
void settle_writes(const Host& host, ir::Node& array);

/// The element at a row-major position, if the host knows it once the writes are settled.
std::optional<ir::Bits> read_element(const Host& host, ir::Node& array, std::int64_t position);

/// Changes the data of an evaluated node that nothing else refers to, and says whether it could.
bool overwrite_element(const Host& host, ir::Node& array, std::int64_t position, ir::Bits bits);

/// Arithmetic that needs no math library, and so no lock.
std::optional<ir::Bits> plain_arithmetic(ir::Op op, DType type, ir::Bits a, ir::Bits b);

}  // namespace vgpu::runtime
