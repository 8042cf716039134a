#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "vgpu/dtype.hpp"
#include "vgpu/shape.hpp"

namespace vgpu::ir {

enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating, complex };

struct TypeInfo {
    std::string_view name;
    Kind kind;
    int bytes;
};

inline constexpr std::array<TypeInfo, 14> type_table{{
    {"bool", Kind::boolean, 1},
    {"int8", Kind::signed_integer, 1},
    {"uint8", Kind::unsigned_integer, 1},
    {"int16", Kind::signed_integer, 2},
    {"uint16", Kind::unsigned_integer, 2},
    {"int32", Kind::signed_integer, 4},
    {"uint32", Kind::unsigned_integer, 4},
    {"int64", Kind::signed_integer, 8},
    {"uint64", Kind::unsigned_integer, 8},
    {"float16", Kind::floating, 2},
    {"float32", Kind::floating, 4},
    {"float64", Kind::floating, 8},
    {"complex64", Kind::complex, 8},
    {"complex128", Kind::complex, 16},
}};
/// Kernels know only the first so many. The front end makes a pair of real arrays of each complex one.
inline constexpr std::size_t kernel_types = 12;

constexpr const TypeInfo& info(DType type) { return type_table[static_cast<std::size_t>(type)]; }
constexpr int bytes_of(DType type) { return info(type).bytes; }
constexpr bool is_float(DType type) { return info(type).kind == Kind::floating; }
constexpr bool is_signed(DType type) { return info(type).kind == Kind::signed_integer; }
constexpr bool is_unsigned(DType type) { return info(type).kind == Kind::unsigned_integer; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_complex(DType type) { return type >= complex64; }
constexpr bool is_inexact(DType type) { return is_float(type) || is_complex(type); }
/// The type of the real part.
constexpr DType part_type(DType type) {
    return type == complex64 ? float32 : type == complex128 ? float64 : type;
}

/// One element as it lies in memory, in the low bytes; the other bytes are zero.
using Bits = std::uint64_t;

/// One number per axis.
using PerAxis = std::array<std::int64_t, max_ndim>;

inline int rank_of(const Shape& shape) { return static_cast<int>(shape.size()); }

inline std::int64_t element_count(const Shape& shape) {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape) count *= extent;
    return count;
}

/// The distance in elements between neighbours along each axis of a row-major array.
PerAxis dense_strides(const Shape& shape);

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t multiple) {
    return ceil_div(a, multiple) * multiple;
}

}  // namespace vgpu::ir
