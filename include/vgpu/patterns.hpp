#pragma once

// Sorting, searching, gathering and counting. All run in parallel on the array's device.

#include <initializer_list>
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

/// Which end of a run of equal elements `searchsorted` finds.
enum class Side : std::uint8_t { left, right };

/// Where each value would go in an ascending vector.
Array searchsorted(const Array& sorted, const Operand& values, Side side = Side::left);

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

}  // namespace vgpu
