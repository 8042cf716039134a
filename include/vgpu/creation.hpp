#pragma once

#include <optional>
#include <tuple>

#include "vgpu/array.hpp"

namespace vgpu {
namespace detail {

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>;

/// Numbers that lie one after another, as in a vector, a span or a C array.
template <class Range>
concept Elements = Element<ElementOf<Range>> && requires(const Range& range) {
    std::size(range);
};

Array from_memory(const void* elements, std::size_t count, DType stored, const Shape& shape,
                  std::optional<DType> type = {});

}  // namespace detail

/// Copies row-major numbers into an array of this shape, in which one extent may be -1.
/// By default the type follows the C++ type. An integer type must hold every number.
template <detail::Elements Range>
Array array(const Range& elements, const Shape& shape = {-1}, std::optional<DType> type = {}) {
    constexpr DType stored = detail::dtype_of<detail::ElementOf<Range>>();
    return detail::from_memory(std::data(elements), std::size(elements), stored, shape, type);
}
template <detail::Element T>
Array array(std::initializer_list<T> elements, const Shape& shape = {-1}, std::optional<DType> type = {}) {
    return detail::from_memory(elements.begin(), elements.size(), detail::dtype_of<T>(), shape, type);
}
Array array(const std::vector<bool>& elements, const Shape& shape = {-1}, std::optional<DType> type = {});

/// A vector of this type: `array({0.1, 0.2}, float32)`. The type is deduced, so that `{}` stays a shape.
template <detail::Elements Range>
Array array(const Range& elements, std::same_as<DType> auto type) {
    return vgpu::array(elements, {-1}, type);
}
template <detail::Element T>
Array array(std::initializer_list<T> elements, std::same_as<DType> auto type) {
    return vgpu::array(elements, {-1}, type);
}

/// A matrix from its rows: `array({{1, 2}, {3, 4}})`.
template <detail::Element T>
Array array(std::initializer_list<std::initializer_list<T>> rows, std::optional<DType> type = {}) {
    const std::size_t columns = rows.size() == 0 ? 0 : rows.begin()->size();
    std::vector<T> elements;
    for (const auto& row : rows) {
        if (row.size() != columns) throw Error("array: the rows differ in length");
        elements.insert(elements.end(), row);
    }
    return vgpu::array(elements, {rows.size(), columns}, type);
}

/// A 0-d array, by default of the number's own type.
template <detail::Element T>
Array array(T element, std::optional<DType> type = {}) {
    return detail::from_memory(&element, 1, detail::dtype_of<T>(), {}, type);
}

/// An array of zeros.
Array zeros(const Shape& shape, DType type = float32);
/// An array of ones.
Array ones(const Shape& shape, DType type = float32);
/// An array that is to be overwritten. It holds zeros, which cost nothing until they are read.
Array empty(const Shape& shape, DType type = float32);
/// An array filled with a number or a broadcast array. A number gives bool, int32 or float32 by default.
Array full(const Shape& shape, const Operand& value, std::optional<DType> type = {});

/// Zeros with the shape and device of `a`, and by default its type.
Array zeros_like(const Array& a, std::optional<DType> type = {});
/// Ones with the shape and device of `a`, and by default its type.
Array ones_like(const Array& a, std::optional<DType> type = {});
/// `empty` with the shape and device of `a`, and by default its type.
Array empty_like(const Array& a, std::optional<DType> type = {});
/// `full` with the shape and device of `a`, and by default its type.
Array full_like(const Array& a, const Operand& value, std::optional<DType> type = {});

/// The numbers from `start` (or 0) up to but excluding `stop`: int32 for integers, else float32.
Array arange(detail::Scalar stop, std::optional<DType> type = {});
Array arange(detail::Scalar start, detail::Scalar stop, std::optional<DType> type = {});
Array arange(detail::Scalar start, detail::Scalar stop, detail::Scalar step, std::optional<DType> type = {});

/// `count` evenly spaced numbers from `start` to `stop`, both included.
Array linspace(detail::Scalar start, detail::Scalar stop, detail::AnyInteger count = 50,
               DType type = float32);
/// 10 to the power of `linspace(start, stop, count)`.
Array logspace(detail::Scalar start, detail::Scalar stop, detail::AnyInteger count = 50,
               DType type = float32);

/// A matrix with ones on diagonal `k` and zeros elsewhere.
Array eye(detail::AnyInteger n, DType type = float32);
Array eye(detail::AnyInteger rows, detail::AnyInteger columns, detail::AnyInteger k = 0,
          DType type = float32);
/// The n x n identity matrix.
Array identity(detail::AnyInteger n, DType type = float32);

/// Each element's coordinates, along a new first axis.
Array indices(const Shape& shape, DType type = int32);

/// The order of a grid's axes: `xy` puts x along the columns, and `ij` along the rows.
enum class Indexing : std::uint8_t { xy, ij };

/// The coordinates of each point of a grid, from those along its axes.
std::tuple<Array, Array> meshgrid(const Array& x, const Array& y, Indexing indexing = Indexing::xy);
std::tuple<Array, Array, Array> meshgrid(const Array& x, const Array& y, const Array& z,
                                         Indexing indexing = Indexing::xy);

}  // namespace vgpu
