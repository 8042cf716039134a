#pragma once

// Sorting, searching, gathering and counting. All run in parallel on the array's device.

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "vgpu/array.hpp"

namespace vgpu {

/// The elements in ascending order along an axis, with NaN last.
Array sort(const Array& a, detail::AnyInteger axis = -1);
/// The positions that would sort an axis. Equal elements keep their order.
Array argsort(const Array& a, detail::AnyInteger axis = -1);
/// The distinct elements in ascending order. It waits for their number.
Array unique(const Array& a);

struct UniqueCounts {
    Array values;
    Array counts;
};
struct UniqueInverse {
    Array values;
    Array inverse_indices;  ///< Which of the values each element is.
};
struct UniqueAll {
    Array values;
    Array indices;  ///< Where each first occurs.
    Array inverse_indices;
    Array counts;
};
/// `unique`, and more about its values. In these three, as in NumPy, no NaN equals another.
UniqueCounts unique_counts(const Array& a);
UniqueInverse unique_inverse(const Array& a);
UniqueAll unique_all(const Array& a);

/// Whether each element is among the candidates.
Array isin(const Operand& elements, const Array& candidates);

/// Which end of a run of equal elements `searchsorted` finds.
enum class Side : std::uint8_t { left, right };

/// Where each value would go in an ascending vector.
Array searchsorted(const Array& sorted, const Operand& values, Side side = Side::left);
/// The number of the bin that each value is in, between edges that ascend or descend. A bin includes its
/// lesser edge, or with `right` its greater one. It waits for the edges, to check their order.
Array digitize(const Operand& values, const Array& edges, bool right = false);

/// The slices at these indices along an axis, or the elements of the flattened array.
Array take(const Array& a, const Operand& indices);
Array take(const Array& a, const Operand& indices, detail::AnyInteger axis);
/// Picks from each line along an axis by that line's own indices, such as those from `argsort`.
Array take_along_axis(const Array& a, const Array& indices, detail::AnyInteger axis = -1);
/// `a` with the values added to `a(indices)`, once for each time that an index occurs: NumPy's `add.at`.
Array scatter_add(const Array& a, const Array& indices, const Operand& values);
/// The same at any subscripts, such as `{rows, columns}` or `{slice(), indices}`.
Array scatter_add(const Array& a, std::initializer_list<Subscript> subscripts, const Operand& values);
Array scatter_add(const Array& a, const std::vector<Array>& indices, const Operand& values);

/// For each axis, the coordinates of the elements that are not zero. It waits for their number.
std::vector<Array> nonzero(const Array& a);
/// The row-major positions of the elements that are not zero. It waits for their number.
Array flatnonzero(const Array& a);
/// `nonzero` with a row for each element.
Array argwhere(const Array& a);

/// For each axis of a shape, the coordinates of some row-major positions, and the reverse.
std::vector<Array> unravel_index(const Operand& positions, const Shape& shape);
Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape);

/// How often each of 0, 1, 2... occurs in a vector, or the sum of its weights. It waits for the greatest.
/// In a body of `iterate` the length is `minlength`, and an element beyond that is an error.
Array bincount(const Array& a, detail::AnyInteger minlength = 0);
Array bincount(const Array& a, const Array& weights, detail::AnyInteger minlength = 0);

/// The counts in equal bins, and the bins' edges. Without a range, it waits for the least and the greatest.
std::pair<Array, Array> histogram(const Array& a, detail::AnyInteger bins = 10);
std::pair<Array, Array> histogram(const Array& a, detail::AnyInteger bins,
                                  std::pair<detail::Scalar, detail::Scalar> range);
/// The counts between ascending edges, and those edges. The last bin includes its upper edge.
/// It waits for the edges, to check their order.
std::pair<Array, Array> histogram(const Array& a, const Array& edges);

/// The same three with the sum of each bin's weights, which have the shape of `a`, in place of its count.
std::pair<Array, Array> histogram(const Array& a, detail::AnyInteger bins, const Array& weights);
std::pair<Array, Array> histogram(const Array& a, detail::AnyInteger bins,
                                  std::pair<detail::Scalar, detail::Scalar> range, const Array& weights);
std::pair<Array, Array> histogram(const Array& a, const Array& edges, const Array& weights);

namespace detail {
using Range = std::pair<Scalar, Scalar>;
}

struct Histogram2d {
    Array counts;  ///< x goes down the rows.
    Array x_edges;
    Array y_edges;
};
/// The same for points in a plane, with one number of bins or two: `histogram2d(x, y, {8, 4}, {0, 1}, {-1,
/// 1})`.
Histogram2d histogram2d(const Array& x, const Array& y, const Shape& bins = 10,
                        const std::optional<Array>& weights = {});
Histogram2d histogram2d(const Array& x, const Array& y, const Shape& bins, const detail::Range& x_range,
                        const detail::Range& y_range, const std::optional<Array>& weights = {});
Histogram2d histogram2d(const Array& x, const Array& y, const Array& x_edges, const Array& y_edges,
                        const std::optional<Array>& weights = {});

}  // namespace vgpu
