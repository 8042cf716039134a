#pragma once

#include <cstdint>
#include <type_traits>

#include "ir/base/errors.hpp"
#include "ir/base/types.hpp"

namespace vgpu::cpu {

/// Calls `visit` with a zero of the C++ type of a 32- or 64-bit number.
template <class Visit>
auto with_number_type(DType type, const Visit& visit) {
    switch (type) {
        case int32: return visit(std::int32_t{});
        case uint32: return visit(std::uint32_t{});
        case int64: return visit(std::int64_t{});
        case uint64: return visit(std::uint64_t{});
        case float32: return visit(float{});
        case float64: return visit(double{});
        default: internal_error("arithmetic on a narrow type");
    }
}

/// Calls `visit` with a zero of the unsigned integer type of that size.
template <class Visit>
auto with_word_type(int bytes, const Visit& visit) {
    switch (bytes) {
        case 1: return visit(std::uint8_t{});
        case 2: return visit(std::uint16_t{});
        case 4: return visit(std::uint32_t{});
        default: return visit(std::uint64_t{});
    }
}

/// The type in which arithmetic on T wraps instead of overflowing.
template <class T>
using Wrapping =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <class T>
T* elements(std::byte* bytes) {
    return reinterpret_cast<T*>(bytes);
}

template <class T>
const T* elements(const std::byte* bytes) {
    return reinterpret_cast<const T*>(bytes);
}

}  // namespace vgpu::cpu
