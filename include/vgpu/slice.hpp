#pragma once

#include <cstdint>
#include <optional>

#include "vgpu/shape.hpp"

namespace vgpu {
namespace detail {

/// An integer, or `{}` for Python's `None`.
struct Bound {
    constexpr Bound() = default;
    template <Integer T>
    constexpr Bound(T number) : value(to_int64(number)) {}

    std::optional<std::int64_t> value;
};

enum class NewAxis : bool {};
enum class Ellipsis : bool {};

}  // namespace detail

/// Python's `start:stop:step`, with `{}` for a part that is left out: `slice({}, {}, -1)` is `::-1`.
struct slice {
    /// The whole axis.
    constexpr slice() = default;
    /// Up to `last`, as Python's `slice(stop)`.
    template <detail::Integer T>
    constexpr explicit slice(T last) : stop(detail::to_int64(last)) {}
    constexpr slice(detail::Bound first, detail::Bound last, detail::Bound stride = {})
        : start(first.value), stop(last.value), step(stride.value) {}

    std::optional<std::int64_t> start;
    std::optional<std::int64_t> stop;
    std::optional<std::int64_t> step;
};

/// As a subscript, inserts an axis of extent 1.
inline constexpr detail::NewAxis newaxis{};

/// As a subscript, stands for all the axes that the others leave out: Python's `...`.
inline constexpr detail::Ellipsis ellipsis{};

}  // namespace vgpu
