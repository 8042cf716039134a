#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vgpu/detail/arguments.hpp"
#include "vgpu/dtype.hpp"
#include "vgpu/error.hpp"
#include "vgpu/shape.hpp"
#include "vgpu/slice.hpp"

namespace vgpu {

class Array;
class Subscript;

namespace detail {

struct Access;
class Selection;

template <class T>
concept ArrayLike = std::derived_from<T, Array>;

template <class T>
concept SubscriptLike = std::convertible_to<const T&, Subscript>;

}  // namespace detail

/// An n-dimensional array whose elements are computed when they are needed.
///
/// It is a value: copying takes constant time, and no copy or slice sees a later write to another.
class Array {
public:
    /// An empty float32 array of shape (0,). A moved-from array is one too.
    Array() = default;
    Array(const Array& other) noexcept;
    Array(Array&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    /// Replaces the value, shape and type included. To fill an array, write `a(ellipsis) = 0`.
    Array& operator=(const Array& other) & noexcept;
    Array& operator=(Array&& other) & noexcept;
    ~Array() {
        if (node_ != nullptr) release();
    }

    /// The extent along each axis.
    Shape shape() const;
    /// The number of axes.
    int ndim() const;
    /// The number of elements.
    std::int64_t size() const;
    /// The type of the elements.
    DType dtype() const;
    /// The name of the device that the array lives on.
    std::string device() const;

    /// The elements converted to another type. Floats become integers by rounding toward zero, and
    /// complex numbers become real by losing their imaginary parts.
    [[nodiscard]] Array astype(DType type) const;
    /// The same value on another device. It waits for the value, unless the array is there already.
    [[nodiscard]] Array to(std::string_view device) const;

    /// Waits for the only element, and converts it to T.
    template <detail::Element T>
    T item() const {
        T element{};
        read_item(detail::dtype_of<T>(), &element);
        return element;
    }

    /// Waits for the elements, and converts them to T in row-major order.
    template <detail::Element T>
    std::vector<T> to_vector() const {
        std::vector<std::conditional_t<std::same_as<T, bool>, unsigned char, T>> elements(
            static_cast<std::size_t>(size()));
        read(detail::dtype_of<T>(), elements.data());
        if constexpr (std::same_as<T, bool>) {
            return {elements.begin(), elements.end()};
        } else {
            return elements;
        }
    }

    /// Waits for the only element, and tells whether it is not zero.
    explicit operator bool() const;

    /// NumPy's `a[...]`, by integers, slices, `newaxis`, `ellipsis`, index arrays and masks.
    /// Written directly on a variable, it can be assigned to.
    template <detail::SubscriptLike... Subscripts>
    detail::Selection operator()(const Subscripts&... subscripts) &;
    template <detail::SubscriptLike... Subscripts>
    Array operator()(const Subscripts&... subscripts) const&;

    /// The same, for a number of subscripts that is known only at run time.
    detail::Selection operator()(std::span<const Subscript> subscripts) &;
    Array operator()(std::span<const Subscript> subscripts) const&;

    /// The same, with one array for each of the first axes: `a(nonzero(mask))`.
    template <std::same_as<std::vector<Array>> Arrays>
    detail::Selection operator()(const Arrays& indices) &;
    template <std::same_as<std::vector<Array>> Arrays>
    Array operator()(const Arrays& indices) const&;

private:
    friend detail::Access;

    void release() noexcept;
    void read(DType type, void* elements) const;
    void read_item(DType type, void* element) const;

    void* node_ = nullptr;
    bool is_untouched_copy_ = false;  // Such as a parameter by value, where a write is easily lost.
};

/// Waits for the elements, and prints them as NumPy does.
std::ostream& operator<<(std::ostream& out, const Array& a);
/// The text that `<<` prints.
std::string to_string(const Array& a);

/// A parameter that takes an array or a C++ number. It refers to the array, so do not store one.
class Operand {
public:
    Operand(const Array& array) : array_(&array) {}
    template <detail::Number T>
    Operand(T number) : scalar_(number) {}
    template <detail::ComplexNumber T>
    Operand(const T& number)
        : scalar_(static_cast<double>(number.real()), static_cast<double>(number.imag())) {}

private:
    friend detail::Access;

    const Array* array_ = nullptr;
    detail::Scalar scalar_ = false;
};

/// One entry between the parentheses of `a(...)`.
class Subscript {
public:
    template <detail::Integer T>
    Subscript(T position) : kind_(Kind::position), range_(position, {}) {}
    Subscript(const slice& range) : kind_(Kind::range), range_(range) {}
    Subscript(detail::NewAxis /*unused*/) : kind_(Kind::new_axis) {}
    Subscript(detail::Ellipsis /*unused*/) : kind_(Kind::other_axes) {}
    Subscript(Array indices_or_mask) : kind_(Kind::array), array_(std::move(indices_or_mask)) {}

private:
    friend detail::Access;
    enum class Kind : std::uint8_t { position, range, new_axis, other_axes, array };

    Kind kind_;
    slice range_;
    Array array_;
};

namespace detail {

struct MaskedRegion;
struct PickedPlanes;

/// A vector of arrays, or a braced list of arrays and numbers. A vector would take `{2, a}` for two of `a`.
struct Operands {
    Operands(std::initializer_list<Operand> operands) : list(operands) {}
    Operands(const std::vector<Array>& arrays) : list(arrays.begin(), arrays.end()) {}

    std::vector<Operand> list;
};

/// What `u(...)` gives for a variable `u`: the selected elements, as an array like any other.
/// Only while it is a temporary does assigning to it write to `u`.
class Selection : public Array {
public:
    Selection(const Selection& other) noexcept : Array(other) {}
    Selection(Selection&& other) noexcept : Array(std::move(other)) {}
    ~Selection() {
        if (origin_.by == Origin::By::mask) count_if_kept();
    }

    /// `auto s = u(...); s = v;` changes only `s`.
    Selection& operator=(const Array& value) & noexcept;
    Selection& operator=(const Selection& value) & noexcept;

    /// `u(...) = v` writes `v`, broadcast and converted to the type of `u`. It gives what was written.
    Array operator=(const Operand& value) &&;  // NOLINT(misc-unconventional-assign-operator)

private:
    friend Access;

    /// Which elements of which variable were selected.
    struct Origin {
        enum class By : std::uint8_t { view, element, positions, distinct_positions, mask };

        Array* variable = nullptr;
        Shape shape;  ///< That of the variable.
        By by = By::view;
        Array selector;
        std::uint64_t serial = 0;  // A view is its own selector, if it is still this node.
        Array elements;            ///< Those of a mask, which are found only if they are used.
        std::shared_ptr<const PickedPlanes> planes;  ///< If set, there is no selector.
        std::shared_ptr<const MaskedRegion> region;  ///< For a mask, in place of a selector.
        std::int64_t position = 0;                   ///< Of a single element, row-major.
    };

    Selection(Array value, Origin&& origin) : Array(std::move(value)), origin_(std::move(origin)) {}

    void count_if_kept() noexcept;

    Origin origin_;
};

}  // namespace detail

template <detail::SubscriptLike... Subscripts>
detail::Selection Array::operator()(const Subscripts&... subscripts) & {
    const std::array<Subscript, sizeof...(Subscripts)> list{Subscript(subscripts)...};
    return (*this)(std::span<const Subscript>(list));
}

template <detail::SubscriptLike... Subscripts>
Array Array::operator()(const Subscripts&... subscripts) const& {
    const std::array<Subscript, sizeof...(Subscripts)> list{Subscript(subscripts)...};
    return (*this)(std::span<const Subscript>(list));
}

template <std::same_as<std::vector<Array>> Arrays>
detail::Selection Array::operator()(const Arrays& indices) & {
    return (*this)(std::vector<Subscript>(indices.begin(), indices.end()));
}

template <std::same_as<std::vector<Array>> Arrays>
Array Array::operator()(const Arrays& indices) const& {
    return (*this)(std::vector<Subscript>(indices.begin(), indices.end()));
}

}  // namespace vgpu
