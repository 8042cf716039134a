#include "frontend/fft/transform.hpp"

#include <bit>
#include <numbers>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"
#include "ir/schedules/fourier.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

Array with_parts_swapped(const Array& z) {
    const auto [re, im] = pair_of(z);
    return complex_of(im, re);
}

/// The least length from `n` on whose stages are the fastest ones.
std::int64_t fast_length(std::int64_t n) {
    const auto power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
    return 5 * power >= 8 * n ? 5 * power / 8 : 3 * power >= 4 * n ? 3 * power / 4 : power;
}

/// exp(-i pi k² / n). The square is reduced in integers, which rounds nothing.
Array chirp(const Array& k, std::int64_t n, DType type) {
    const Array wide = k.astype(n < 1 << 15 ? int32 : int64);
    const Array angle =
        ((wide * wide + n) % (2 * n) - n).astype(type) * (-std::numbers::pi / static_cast<double>(n));
    return complex_of(cos(angle), sin(angle));
}

/// Bluestein's method makes a transform of any length a convolution, which may be padded to a better one.
Array transform_by_convolution(const Array& a, int axis, std::int64_t kept) {
    const std::int64_t n = shape_of(a)[axis];
    const std::int64_t length = fast_length(n + kept - 1);
    const DType type = ir::part_type(type_of(a));
    const Array factors = primitive::materialise(chirp(primitive::iota({n}, place_of(a)), n, type));
    const Array k = primitive::iota({length}, place_of(a));
    const Array distance = where(k < kept, k, length - k);
    const Array filter = where(distance < n, conj(primitive::gather(factors, distance)), 0);
    const auto times = [&](const Array& lines, const Array& line) {
        return lines * spread(line, shape_of(lines), only(axis));
    };
    const Array spectrum = times(transform(with_length(times(a, factors), axis, length), axis, length),
                                 transform(filter, 0, length));
    const Array convolved = with_parts_swapped(transform(with_parts_swapped(spectrum), axis, kept));
    return in_parts(times(convolved, sliced(factors, 0, 0, kept)),
                    [&](const Array& part) { return part * (1 / static_cast<double>(length)); });
}

Array transformed(const Array& a, int axis, std::int64_t kept, bool only_real) {
    const Shape& shape = shape_of(a);
    const std::int64_t n = shape[axis];
    const auto as_asked = [&](const Array& z) {
        return only_real ? real(z) : z.astype(complex_type(type_of(z)));
    };
    if (n == 1 || a.size() == 0) return as_asked(sliced(a, axis, 0, kept));
    if (ir::prime_factors(n).back() > ir::Fourier::largest_prime)
        return as_asked(transform_by_convolution(a, axis, kept));
    if (a.ndim() == max_ndim) {
        const std::int64_t inner = ir::dense_strides(shape)[axis];
        return reshaped(transformed(reshaped(a, {a.size() / n / inner, n, inner}), 1, kept, only_real),
                        with_extent(shape, axis, kept));
    }
    ir::Operation operation{.op = Op::fourier,
                            .type = ir::part_type(type_of(a)),
                            .axes = only(axis),
                            .runs = kept,
                            .shape = {only_real ? 1 : 2}};
    for (const std::int64_t extent : with_extent(shape, axis, kept)) operation.shape.push_back(extent);
    const Pair z = pair_of(a);
    const Array planes =
        is_from_reals(z) ? primitive::record(operation, z.re) : primitive::record(operation, z.re, z.im);
    return only_real ? planes(0, ellipsis) : complex_of(planes(0, ellipsis), planes(1, ellipsis));
}

}  // namespace

Array transform(const Array& a, int axis, std::int64_t kept) { return transformed(a, axis, kept, false); }

Array inverse_transform(const Array& a, int axis) {
    return with_parts_swapped(transform(with_parts_swapped(a), axis, shape_of(a)[axis]));
}

Array real_part_of_transform(const Array& a, int axis) {
    return transformed(a, axis, shape_of(a)[axis], true);
}

Array with_length(const Array& a, int axis, std::int64_t length) {
    const std::int64_t n = shape_of(a)[axis];
    if (length <= n) return length == n ? a : sliced(a, axis, 0, length);
    return primitive::overlay(
        primitive::constant(0, type_of(a), with_extent(shape_of(a), axis, length), place_of(a)), a,
        ir::AxisMap::identity(a.ndim()));
}

// The transform's matrix is symmetric, so its conjugate is its adjoint.
Array through_transform(const ir::Operation& operation, const Shape& shape, std::size_t k, const Array& g) {
    const int axis = std::countr_zero(operation.axes);
    const Array terms = shape_of(g)[0] == 1 ? g(0, ellipsis) : complex_of(g(0, ellipsis), g(1, ellipsis));
    const Pair shares = pair_of(inverse_transform(with_length(terms, axis, shape[axis]), axis));
    return k == 0 ? shares.re : shares.im;
}

}  // namespace vgpu::frontend
