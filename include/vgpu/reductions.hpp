#pragma once

#include <optional>

// A reduction takes all axes, one axis or a list: `sum(a)`, `sum(a, -1)`, `sum(a, {0, 2})`.
// `keepdims` leaves them in the result with extent 1: `sum(a, -1, keepdims)`, `sum(a, keepdims)`.

#include "vgpu/array.hpp"

namespace vgpu {

/// Asks a reduction to keep its axes, so that the result broadcasts against its input.
inline constexpr detail::KeepDims keepdims = detail::KeepDims::yes;

/// NumPy's `ddof`: a variance divides by the number of elements less this.
struct ddof {
    explicit ddof(detail::AnyInteger degrees) : value(degrees.value) {}
    std::int64_t value;
};

/// The sum: 64-bit for integers, and int32 for bool.
Array sum(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The product: 64-bit for integers, and int32 for bool.
Array prod(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The arithmetic mean.
Array mean(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The variance.
Array var(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
Array var(const Array& a, const detail::Axes& axes, ddof correction, detail::KeepDims keep = {});
template <std::same_as<ddof> Correction>
Array var(const Array& a, Correction correction) {
    return var(a, detail::all_axes(), correction);
}
/// The standard deviation: NumPy's `std`.
Array stddev(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
Array stddev(const Array& a, const detail::Axes& axes, ddof correction, detail::KeepDims keep = {});
template <std::same_as<ddof> Correction>
Array stddev(const Array& a, Correction correction) {
    return stddev(a, detail::all_axes(), correction);
}
/// The middle element, or the mean of the middle two.
Array median(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// NumPy's `linalg.norm`. Without an order, it is the root of the sum of squares: `norm(a, {}, -1)`.
/// Vectors take any order, and matrices 1, -1, INFINITY and -INFINITY.
Array norm(const Array& a, std::optional<double> order = {}, const detail::Over& axes = detail::all_axes(),
           detail::KeepDims keep = {});

/// The greatest element, or NaN if there is one. For two arrays, use `maximum`.
Array max(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The least element, or NaN if there is one. For two arrays, use `minimum`.
Array min(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// `max` less `min`.
Array ptp(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The position of the first NaN, or else of the first greatest element, counted row-major over the axes.
Array argmax(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The position of the first NaN, or else of the first least element, counted row-major over the axes.
Array argmin(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});

/// Whether some element is not zero.
Array any(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// Whether no element is zero.
Array all(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// The number of elements that are not zero.
Array count_nonzero(const Array& a, const detail::Over& axes = detail::all_axes(),
                    detail::KeepDims keep = {});

/// `sum`, leaving out NaN.
Array nansum(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// `mean`, leaving out NaN.
Array nanmean(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// `max`, leaving out NaN.
Array nanmax(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
/// `min`, leaving out NaN.
Array nanmin(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});

/// Write `maximum(a, b)`. This keeps the call from finding `std::max`, which would compile.
template <detail::ArrayLike T>
void max(const T& a, const T& b) = delete;
/// Write `minimum(a, b)`. This keeps the call from finding `std::min`, which would compile.
template <detail::ArrayLike T>
void min(const T& a, const T& b) = delete;

/// The running sum along an axis, or over the flattened array. Types are as for `sum`.
Array cumsum(const Array& a);
Array cumsum(const Array& a, detail::AnyInteger axis);
/// The running product along an axis, or over the flattened array. Types are as for `prod`.
Array cumprod(const Array& a);
Array cumprod(const Array& a, detail::AnyInteger axis);
/// The running maximum along an axis, or over the flattened array: NumPy's `maximum.accumulate`.
Array cummax(const Array& a);
Array cummax(const Array& a, detail::AnyInteger axis);
/// The running minimum, likewise.
Array cummin(const Array& a);
Array cummin(const Array& a, detail::AnyInteger axis);

}  // namespace vgpu
