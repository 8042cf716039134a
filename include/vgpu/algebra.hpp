#pragma once

#include "vgpu/array.hpp"

namespace vgpu {

/// The matrix product. A vector acts as a row or a column, and axes before the last two broadcast.
Array matmul(const Array& a, const Array& b);
/// The sum of products over the last axis of `a` and the second to last, or only, axis of `b`.
Array dot(const Array& a, const Array& b);
/// The matrix of each element of `a` times each element of `b`.
Array outer(const Array& a, const Array& b);
/// The sum of products over the last axes of both.
Array inner(const Array& a, const Array& b);
/// The sum over all elements of conj(a) * b.
Array vdot(const Array& a, const Array& b);
/// The sum of products over the last `count` axes of `a` and the first of `b`, or over two lists of axes.
Array tensordot(const Array& a, const Array& b, detail::AnyInteger count = 2);
Array tensordot(const Array& a, const Array& b, const detail::Axes& axes_of_a, const detail::Axes& axes_of_b);
/// The blocks `b` times each element of `a`.
Array kron(const Array& a, const Array& b);
/// Einstein's summation, as in `einsum("bij,jk->bk", a, b)`. It multiplies the cheapest pair first.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands);
template <detail::ArrayLike... Arrays>
Array einsum(std::string_view subscripts, const Arrays&... operands) {
    return vgpu::einsum(subscripts, std::vector<Array>{operands...});
}
/// The cross product of 3-vectors that lie along the last axis.
Array cross(const Array& a, const Array& b);
/// The sum of diagonal `k` of the first two axes.
Array trace(const Array& a, detail::AnyInteger k = 0);

/// How much of a convolution to give.
enum class Convolve : std::uint8_t {
    full,   ///< Wherever the two overlap at all.
    same,   ///< The centre of `full`, as large as the image.
    valid,  ///< Wherever one covers the other.
};

/// SciPy's cross-correlation of two matrices, with zeros outside the image.
Array correlate2d(const Array& image, const Array& kernel, Convolve mode = Convolve::full);
/// SciPy's convolution of two matrices, with zeros outside the image.
Array convolve2d(const Array& image, const Array& kernel, Convolve mode = Convolve::full);
/// NumPy's convolution of two vectors.
Array convolve(const Array& a, const Array& b, Convolve mode = Convolve::full);

/// The differences between neighbours along an axis, taken `n` times.
Array diff(const Array& a, detail::AnyInteger n = 1, detail::AnyInteger axis = -1);
/// The slope along an axis of evenly spaced samples: central differences, and one-sided ones at the ends.
Array gradient(const Array& a, double spacing, detail::AnyInteger axis);
/// The slope along each axis.
std::vector<Array> gradient(const Array& a, double spacing = 1);
/// Interpolates linearly between the points (xp, fp), where xp ascends. It is constant beyond them.
Array interp(const Operand& x, const Array& xp, const Array& fp);
/// The integral along an axis by the trapezoidal rule, for samples that are `dx` apart or at the points `x`.
Array trapezoid(const Array& y, double dx = 1, detail::AnyInteger axis = -1);
Array trapezoid(const Array& y, const Array& x, detail::AnyInteger axis = -1);

/// The value of a polynomial, whose coefficients start with that of the highest power.
Array polyval(const Array& coefficients, const Operand& x);
/// The coefficients of the polynomial that fits the points best, for `y` or for each of its columns.
Array polyfit(const Array& x, const Array& y, detail::AnyInteger degree);

/// maximum(x, 0).
Array relu(const Operand& x);
/// 1 / (1 + exp(-x)), without overflow on the way.
Array sigmoid(const Operand& x);
/// exp(a), scaled to sum to 1 over the axes.
Array softmax(const Array& a, const detail::Axes& axes = -1);
/// log(softmax(a)), without underflow on the way.
Array log_softmax(const Array& a, const detail::Axes& axes = -1);
/// log(sum(exp(a))), without overflow on the way.
Array logsumexp(const Array& a, const detail::Over& axes = detail::all_axes(), detail::KeepDims keep = {});

}  // namespace vgpu
