#include "vgpu/fft.hpp"

#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/fft/transform.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/creation.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::fft {

using namespace frontend;

namespace {

enum class Kind : std::uint8_t { forward, inverse, from_real, to_real };

struct AxisLength {
    int axis = 0;
    std::int64_t length = 0;
};

std::vector<AxisLength> checked_lengths(Name name, Kind kind, const Array& a, const Shape& shape,
                                        const detail::Axes& axes) {
    Shape list = axes.list;
    for (int axis = shape.empty() ? -a.ndim() : -ir::rank_of(shape); axes.all && axis < 0; ++axis)
        list.push_back(axis);
    if (!shape.empty() && shape.size() != list.size())
        fail("{}: the shape {} must have a length for each of the axes {}", name, to_string(shape),
             to_string(list));
    if (list.empty() && (kind == Kind::from_real || kind == Kind::to_real))
        fail("{}: there is no axis to transform", name);
    std::vector<AxisLength> lengths;
    Shape result = shape_of(a);
    for (std::size_t k = 0; k < list.size(); ++k) {
        const int axis = checked_axis(name, list[k], shape_of(a));
        const std::int64_t extent = shape_of(a)[axis];
        const std::int64_t usual = kind == Kind::to_real && k + 1 == list.size() ? 2 * (extent - 1) : extent;
        result[axis] = shape.empty() ? usual : shape[k];
        if (result[axis] < 1)
            fail("{}: the length along axis {} would be {}, but must be at least 1", name, axis,
                 result[axis]);
        lengths.push_back({axis, result[axis]});
    }
    check_shape(name, result);
    return lengths;
}

/// Each term but the first and the middle one stands for its conjugate too. Those two are real.
Array from_first_half(const Array& terms, int axis, std::int64_t n) {
    const auto [re, im] = pair_of(with_length(terms, axis, n / 2 + 1));
    const Array k = primitive::iota({n / 2 + 1}, place_of(re));
    const Array is_single = spread((k == 0) | (k == (n % 2 == 0 ? n / 2 : 0)), shape_of(re), only(axis));
    return real_part_of_transform(
        with_length(complex_of(where(is_single, re, 2 * re), where(is_single, 0, -2 * im)), axis, n), axis);
}

Array transform_along(Name name, Kind kind, const Array& given, const Shape& shape, const detail::Axes& axes,
                      Norm norm) {
    if (kind == Kind::from_real) check_real(name, given);
    std::vector<AxisLength> lengths = checked_lengths(name, kind, given, shape, axes);
    const bool is_inverse = kind == Kind::inverse || kind == Kind::to_real;
    double points = 1;
    for (const AxisLength& each : lengths) points *= static_cast<double>(each.length);

    Array a = given.astype(working_type(type_of(given)));
    if (kind == Kind::from_real) {
        const auto [axis, n] = lengths.back();
        rebind(a, transform(with_length(a, axis, n), axis, n / 2 + 1));
    }
    const bool has_real_axis = kind == Kind::from_real || kind == Kind::to_real;
    for (auto each = lengths.rbegin() + (has_real_axis ? 1 : 0); each != lengths.rend(); ++each) {
        const Array padded = with_length(a, each->axis, each->length);
        rebind(a, is_inverse ? inverse_transform(padded, each->axis)
                             : transform(padded, each->axis, each->length));
    }
    if (kind == Kind::to_real) rebind(a, from_first_half(a, lengths.back().axis, lengths.back().length));
    if (norm == (is_inverse ? Norm::forward : Norm::backward)) return a;
    const double scale = 1 / (norm == Norm::ortho ? std::sqrt(points) : points);
    return in_parts(a, [&](const Array& part) { return part * scale; });
}

Shape as_shape(std::optional<std::int64_t> n) { return n ? Shape{*n} : Shape(); }
Norm opposite(Norm norm) {
    return norm == Norm::ortho ? norm : norm == Norm::forward ? Norm::backward : Norm::forward;
}

Array frequencies(Name name, const Array& k, std::int64_t n, double d, DType type) {
    if (!ir::is_float(type)) fail("{}: the type must be a float, not {}", name, to_string(type));
    if (n < 1 || d == 0)
        fail("{}: there must be some samples with a distance, not {} that are {} apart", name, n, d);
    return (k.astype(working_type(type)) * (1 / (static_cast<double>(n) * d))).astype(type);
}

Array shifted_by_half(Name name, const Array& a, const detail::Axes& axes, int direction) {
    const AxisSet shifted = checked_axes(name, axes, shape_of(a));
    Array result = a;
    for (int axis = 0; axis < a.ndim(); ++axis) {
        if (contains(shifted, axis)) rebind(result, roll(result, direction * (shape_of(a)[axis] / 2), axis));
    }
    return result;
}

}  // namespace

#define VGPU_TRANSFORMS(name, kind)                                                          \
    Array name(const Array& a, std::optional<std::int64_t> n, AnyInteger axis, Norm norm) {  \
        return transform_along(#name, Kind::kind, a, as_shape(n), {axis}, norm);             \
    }                                                                                        \
    Array name##2(const Array& a, const Shape& shape, const detail::Axes& axes, Norm norm) { \
        return transform_along(#name "2", Kind::kind, a, shape, axes, norm);                 \
    }                                                                                        \
    Array name##n(const Array& a, const Shape& shape, const detail::Axes& axes, Norm norm) { \
        return transform_along(#name "n", Kind::kind, a, shape, axes, norm);                 \
    }

VGPU_TRANSFORMS(fft, forward)
VGPU_TRANSFORMS(ifft, inverse)
VGPU_TRANSFORMS(rfft, from_real)
VGPU_TRANSFORMS(irfft, to_real)
#undef VGPU_TRANSFORMS

Array hfft(const Array& a, std::optional<std::int64_t> n, AnyInteger axis, Norm norm) {
    return transform_along("hfft", Kind::to_real, conj(a), as_shape(n), {axis}, opposite(norm));
}

Array ihfft(const Array& a, std::optional<std::int64_t> n, AnyInteger axis, Norm norm) {
    return conj(transform_along("ihfft", Kind::from_real, a, as_shape(n), {axis}, opposite(norm)));
}

Array fftfreq(AnyInteger n, double d, DType type) {
    const Array k = arange(n.value);
    return frequencies("fftfreq", where(k < n.value - n.value / 2, k, k - n.value), n.value, d, type);
}

Array rfftfreq(AnyInteger n, double d, DType type) {
    return frequencies("rfftfreq", arange(n.value / 2 + 1), n.value, d, type);
}

Array fftshift(const Array& a, const detail::Axes& axes) { return shifted_by_half("fftshift", a, axes, 1); }
Array ifftshift(const Array& a, const detail::Axes& axes) {
    return shifted_by_half("ifftshift", a, axes, -1);
}

}  // namespace vgpu::fft
