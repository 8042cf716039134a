#pragma once

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// uint32 or uint64 keys that compare as the elements do. NaN is the greatest, and the two zeros are equal.
Array order_keys(const Array& a);

/// The same for the opposite order, except that NaN is still the greatest.
Array reverse_order_keys(const Array& a);

}  // namespace vgpu::frontend
