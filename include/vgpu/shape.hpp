#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <vector>

namespace vgpu {

/// The most axes that an array can have.
inline constexpr int max_ndim = 8;

namespace detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// A number too large for int64 becomes the largest, so that it is never taken for a negative index.
template <Integer T>
constexpr std::int64_t to_int64(T number) {
    const auto value = static_cast<std::int64_t>(number);
    return std::unsigned_integral<T> && value < 0 ? INT64_MAX : value;
}

/// An integer of any type, so that a braced list may mix types without narrowing.
struct AnyInteger {
    template <Integer T>
    constexpr AnyInteger(T number) : value(to_int64(number)) {}
    std::int64_t value;
};

}  // namespace detail

/// An array's extent along each axis.
class Shape {
public:
    using value_type = std::int64_t;

    Shape() = default;
    Shape(std::initializer_list<detail::AnyInteger> extents) {
        for (const auto extent : extents) push_back(extent.value);
    }
    template <detail::Integer T>
    Shape(T extent) : Shape{extent} {}
    template <detail::Integer T>
    Shape(const std::vector<T>& extents) {
        for (const T extent : extents) push_back(detail::to_int64(extent));
    }

    /// The number of axes.
    std::size_t size() const { return ndim_; }
    bool empty() const { return ndim_ == 0; }

    /// The extent of an axis. Negative axes count from the last; others that do not exist throw.
    std::int64_t operator[](detail::AnyInteger axis) const { return extents_[position(axis.value)]; }
    std::int64_t& operator[](detail::AnyInteger axis) { return extents_[position(axis.value)]; }

    const std::int64_t* begin() const& { return extents_.data(); }
    const std::int64_t* end() const& { return extents_.data() + ndim_; }
    /// `a.shape().begin()` and `a.shape().end()` would point into two different copies: name the shape.
    void begin() const&& = delete;
    void end() const&& = delete;

    void push_back(std::int64_t extent) {
        if (ndim_ == max_ndim) throw_too_many_axes();
        extents_[ndim_++] = extent;
    }

    friend bool operator==(const Shape& a, const Shape& b) {
        if (a.ndim_ != b.ndim_) return false;
        for (std::size_t axis = 0; axis < a.ndim_; ++axis) {
            if (a.extents_[axis] != b.extents_[axis]) return false;
        }
        return true;
    }

private:
    std::size_t position(std::int64_t axis) const {
        const std::size_t from_first = static_cast<std::size_t>(axis) + (axis < 0 ? ndim_ : 0);
        if (from_first >= ndim_) throw_no_such_axis(axis);
        return from_first;
    }
    [[noreturn]] static void throw_too_many_axes();
    [[noreturn]] void throw_no_such_axis(std::int64_t axis) const;

    std::size_t ndim_ = 0;
    std::array<std::int64_t, max_ndim> extents_{};
};

/// The shape as Python writes it: "(2, 3)", "(5,)" or "()".
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace vgpu
