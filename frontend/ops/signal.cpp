// The calls of algebra.hpp that work on samples and their neighbours.

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/ops/mixed.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// Up to this size a kernel becomes a stencil, which fuses with its neighbours and over time.
constexpr std::int64_t most_stencil_taps = 25;

/// Correlates where the kernel lies wholly inside the image.
Array weighted_windows(const Array& image, const Array& kernel) {
    const Shape& taps = shape_of(kernel);
    if (kernel.size() > most_stencil_taps) {
        return primitive::reduce(sliding_window_view(image, taps) * kernel, Op::add, only(2) | only(3));
    }
    const std::int64_t rows = shape_of(image)[0] - taps[0] + 1;
    const std::int64_t columns = shape_of(image)[1] - taps[1] + 1;
    Array total;
    for (std::int64_t i = 0; i < taps[0]; ++i) {
        for (std::int64_t j = 0; j < taps[1]; ++j) {
            const Array term = image(slice(i, i + rows), slice(j, j + columns)) * kernel(i, j);
            rebind(total, i + j == 0 ? term : total + term);
        }
    }
    return total;
}

Array twice_the_areas(const Array& y, int axis, const Operand& widths) {
    const std::int64_t count = std::max<std::int64_t>(shape_of(y)[axis] - 1, 0);
    const Array heights = y.astype(working_type(type_of(y)));
    const Array areas = apply(
        "trapezoid", Op::multiply,
        {sliced(heights, axis, 0, count) + sliced(heights, axis, shape_of(y)[axis] - count, count), widths});
    return primitive::reduce(areas, Op::add, only(axis + areas.ndim() - y.ndim()));
}

/// Where `Convolve::same` puts the centre of a kernel of even extent.
enum class Centre : std::uint8_t { early, late };

Array correlated(Name name, const Array& image, const Array& kernel, Convolve mode, Centre centre) {
    check_axes_between(name, image, 2, 2);
    check_axes_between(name, kernel, 2, 2);
    check_same_device(name, image, kernel);
    if (image.size() == 0 || kernel.size() == 0) fail("{}: an operand is empty", name);
    const Shape& size = shape_of(image);
    const Shape& taps = shape_of(kernel);
    if (mode == Convolve::valid && (taps[0] > size[0] || taps[1] > size[1])) {
        if (taps[0] >= size[0] && taps[1] >= size[1])
            return flip(correlated(name, kernel, image, mode, centre));
        fail("{}: with Convolve::valid, one of {} and {} must cover the other", name, to_string(size),
             to_string(taps));
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> widths;
    for (const std::int64_t extent : taps) {
        const std::int64_t reach = mode == Convolve::valid ? 0 : extent - 1;
        const std::int64_t before = (centre == Centre::early ? reach : extent) / 2;
        widths.push_back(mode == Convolve::same ? std::pair{before, reach - before}
                                                : std::pair{reach, reach});
    }
    const DType type = common_type(image, kernel);
    const auto widened = [&](const Array& a) {
        return a.astype(type).astype(type == float16 ? float32 : type);
    };
    return weighted_windows(pad(widened(image), widths), widened(kernel)).astype(type);
}

}  // namespace

Array correlate2d(const Array& image, const Array& kernel, Convolve mode) {
    return correlated("correlate2d", image, kernel, mode, Centre::early);
}

Array convolve2d(const Array& image, const Array& kernel, Convolve mode) {
    return correlated("convolve2d", image, flip(kernel), mode, Centre::late);
}

Array convolve(const Array& a, const Array& b, Convolve mode) {
    check_axes_between("convolve", a, 0, 1);
    check_axes_between("convolve", b, 0, 1);
    if (a.size() < b.size()) return convolve(b, a, mode);
    return correlated("convolve", reshaped(a, {1, a.size()}), flip(reshaped(b, {1, b.size()})), mode,
                      Centre::late)(0);
}

Array diff(const Array& a, AnyInteger n, AnyInteger given_axis) {
    if (n.value < 0) fail("diff: the order {} is negative", n.value);
    const int axis = checked_axis("diff", given_axis, shape_of(a));
    Array result = a;
    for (std::int64_t k = 0; k < n.value && shape_of(result)[axis] > 0; ++k) {
        const std::int64_t count = shape_of(result)[axis] - 1;
        const Op op = type_of(a) == bool_ ? Op::not_equal : Op::subtract;
        rebind(result, apply(op, {sliced(result, axis, 1, count), sliced(result, axis, 0, count)}));
    }
    return result;
}

Array gradient(const Array& a, double spacing, AnyInteger given_axis) {
    const int axis = checked_axis("gradient", given_axis, shape_of(a));
    const std::int64_t n = shape_of(a)[axis];
    if (n < 2)
        fail("gradient: axis {} of the shape {} has fewer than two elements", axis, to_string(shape_of(a)));
    const auto slope = [&](std::int64_t first, std::int64_t count, int reach) {
        return difference_as("gradient", working_type(type_of(a)), sliced(a, axis, first + reach, count),
                             sliced(a, axis, first, count)) /
               (reach * spacing);
    };
    return concatenate({slope(0, 1, 1), slope(0, n - 2, 2), slope(n - 2, 1, 1)}, axis)
        .astype(real_type(type_of(a)));
}

std::vector<Array> gradient(const Array& a, double spacing) {
    std::vector<Array> slopes;
    slopes.reserve(a.ndim());
    for (int axis = 0; axis < a.ndim(); ++axis) slopes.push_back(gradient(a, spacing, axis));
    return slopes;
}

Array interp(const Operand& x, const Array& xp, const Array& fp) {
    check_axes_between("interp", xp, 1, 1);
    if (shape_of(xp) != shape_of(fp) || xp.size() == 0) {
        fail("interp: xp {} and fp {} must have one shape that is not empty", to_string(shape_of(xp)),
             to_string(shape_of(fp)));
    }
    const DType type = real_type(common_type(x, xp, fp));
    const DType wide = working_type(type);
    const Array rounded = to_array("interp", x, type, place_of(xp)).astype(wide);
    check_same_device("interp", xp, rounded);
    check_same_device("interp", xp, fp);
    const Operand at = loses_digits(x, wide) || loses_digits(xp, wide) ? x : rounded;
    const auto minus = [&](const Operand& a, const Operand& b) {
        return difference_as("interp", wide, a, b);
    };
    const Array above = searchsorted(xp, at, Side::right);
    const Array left = maximum(above - 1, 0);
    const Array right = minimum(above, xp.size() - 1);
    const Array x0 = primitive::gather(xp, left);
    const Array y0 = primitive::gather(fp, left);
    const Array beyond = left == right;
    const Array slope =
        minus(primitive::gather(fp, right), y0) / where(beyond, 1, minus(primitive::gather(xp, right), x0));
    const Array rise = where(beyond, 0, slope * minus(at, x0));
    return where(isnan(rounded), rounded, sum_as("interp", wide, y0, rise)).astype(type);
}

Array trapezoid(const Array& y, double dx, AnyInteger axis) {
    return (0.5 * twice_the_areas(y, checked_axis("trapezoid", axis, shape_of(y)), dx))
        .astype(real_type(type_of(y)));
}

Array trapezoid(const Array& y, const Array& x, AnyInteger given_axis) {
    const int axis = checked_axis("trapezoid", given_axis, shape_of(y));
    const Array points =
        x.ndim() == 1 ? reshaped(x, with_extent(with_unit_axes(shape_of(y), primitive::every_axis(y.ndim())),
                                                axis, x.size()))
                      : x;
    if (points.ndim() < y.ndim() - axis || shape_of(points)[axis - y.ndim()] != shape_of(y)[axis])
        fail("trapezoid: x {} must have a point for each sample along axis {} of y {}",
             to_string(shape_of(x)), axis, to_string(shape_of(y)));
    const DType type = real_type(common_type(y, x));
    const Array along_last = moveaxis(points, axis - y.ndim(), -1);
    const Array widths = difference_as("trapezoid", working_type(type), along_last(ellipsis, slice(1, {})),
                                       along_last(ellipsis, slice(-1)));
    return (0.5 * twice_the_areas(y.astype(type), axis, moveaxis(widths, -1, axis - y.ndim()))).astype(type);
}

}  // namespace vgpu
