#pragma once

#include <initializer_list>

#include "vgpu/array.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

/// The mean, or the weighted mean. The weights have the shape of `a`, or of the axes alone.
Array average(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});
Array average(const Array& a, const Array& weights, const detail::Over& axes = detail::all_axes(),
              detail::KeepDims keep = {});

/// The value below which the share `q` of the elements lies, interpolated linearly. The result starts with
/// the axes of `q`, which it waits for: `quantile(a, 0.5)`, `quantile(a, {0.25, 0.75}, 0)`.
Array quantile(const Array& a, const Operand& q, const detail::Over& axes = detail::all_axes(),
               detail::KeepDims keep = {});
Array quantile(const Array& a, std::initializer_list<double> q, const detail::Over& axes = detail::all_axes(),
               detail::KeepDims keep = {});
/// The same with `q` from 0 to 100.
Array percentile(const Array& a, const Operand& q, const detail::Over& axes = detail::all_axes(),
                 detail::KeepDims keep = {});
Array percentile(const Array& a, std::initializer_list<double> q,
                 const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});

/// The covariance of each pair of variables, which are the rows, or without `rowvar` the columns.
/// `y` has more variables.
Array cov(const Array& a, bool rowvar = true, ddof correction = ddof(1));
Array cov(const Array& a, const Array& y, bool rowvar = true, ddof correction = ddof(1));
/// Pearson's correlation of each pair, likewise.
Array corrcoef(const Array& a, bool rowvar = true);
Array corrcoef(const Array& a, const Array& y, bool rowvar = true);

}  // namespace vgpu
