#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace vgpu {

/// The type of an array's elements.
enum class DType : std::uint8_t {
    bool_,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    float32,
    float64,
    complex64,
    complex128,
};
using enum DType;

/// The bytes that one element takes.
std::size_t itemsize(DType type);

/// NumPy's name for the type, such as "float32".
std::string to_string(DType type);
std::ostream& operator<<(std::ostream& out, DType type);

}  // namespace vgpu
