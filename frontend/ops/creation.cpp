#include "vgpu/creation.hpp"

#include <algorithm>
#include <cmath>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

Array filled(Name name, const Shape& shape, const Operand& value, DType type) {
    check_shape(name, shape);
    return fitted(name, value, type, shape, primitive::constant(0, type, {}, place_among({value})));
}

Array counting(Name name, std::int64_t count) {
    check_shape(name, {count});
    return primitive::iota({count}, &current_device());
}

/// start + i * step. Counting from the element nearest to zero keeps small elements accurate in float32.
Array progression(const Array& i, double start, double step, DType type) {
    const double crossing = std::round(-start / step);
    const bool anchored = type != float64 && crossing > 0;
    const double anchor =
        anchored ? std::min(crossing, static_cast<double>(std::max<std::int64_t>(i.size() - 1, 0))) : 0;
    const Array distance = (i - static_cast<std::int64_t>(anchor)).astype(type);
    return distance * step + (anchored ? start + anchor * step : start);
}

/// Floats are computed in their own width. Other types need the exactness of float64.
DType spacing_type(DType type) {
    return ir::is_inexact(type) ? at_least_32_bits(ir::part_type(type)) : float64;
}

Array real_range(double start, double stop, double step, DType type) {
    // A step that is far beyond the distance, or infinite, still leaves the start.
    const bool has_start = step > 0 ? start < stop : start > stop;
    const double count = std::max(std::ceil((stop - start) / step), has_start ? 1.0 : 0.0);
    if (std::isnan(count) || !fits(count, int64)) {
        fail("arange: cannot count from {} to {} in steps of {}", start, stop, step);
    }
    const Array i = counting("arange", static_cast<std::int64_t>(count));
    if (count == 1) return primitive::constant(start, type, shape_of(i), place_of(i));
    if (type == complex128) return real_range(start, stop, step, float64).astype(type);
    if (type != float64) return progression(i, start, step, spacing_type(type)).astype(type);
    // NumPy sets the second element, and takes the distance between the first two for the step.
    const double second = start + step;
    const Array elements = progression(i, start, second - start, type);
    return start + (second - start) == second ? elements : where(i == 1, second, elements);
}

void check_element(Name name, const Scalar& element, DType type) {
    if (!fits(element, type)) fail("{}: {} does not fit in {}", name, describe(element), to_string(type));
}

Array integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, std::optional<DType> asked) {
    for (const Scalar& number : {start, stop, step}) check_element("arange", number, int64);
    const auto first = static_cast<std::int64_t>(start.integer);
    const auto end = static_cast<std::int64_t>(stop.integer);
    const bool rises = step.real > 0;
    // Unsigned arithmetic holds any distance.
    const std::uint64_t distance = rises ? stop.integer - start.integer : start.integer - stop.integer;
    const std::uint64_t stride = rises ? step.integer : -step.integer;
    const std::uint64_t count = (rises ? first < end : first > end) ? (distance - 1) / stride + 1 : 0;
    const Array i = counting("arange", static_cast<std::int64_t>(std::min<std::uint64_t>(count, INT64_MAX)));
    const auto last = static_cast<std::int64_t>(start.integer + (count - 1) * step.integer);

    const DType exact = count == 0 || (fits(first, int32) && fits(last, int32)) ? int32 : int64;
    const DType type = asked.value_or(exact);
    if (count > 0) {
        for (const std::int64_t element : {first, last}) check_element("arange", element, type);
    }
    const auto wrapped = [&](const Scalar& number) {
        return primitive::constant(number, exact, {}, place_of(i));
    };
    return (i.astype(exact) * wrapped(step) + wrapped(start)).astype(type);
}

/// The coordinates along each axis, spread over the grid.
template <std::size_t N>
std::array<Array, N> grid(const std::array<Array, N>& axes, Indexing indexing) {
    const auto position = [&](std::size_t k) { return indexing == Indexing::xy && k < 2 ? 1 - k : k; };
    Shape shape;
    for (std::size_t k = 0; k < N; ++k) shape.push_back(axes[position(k)].size());
    check_shape("meshgrid", shape);
    std::array<Array, N> result;
    for (std::size_t k = 0; k < N; ++k)
        rebind(result[k], spread(ravel(axes[k]), shape, only(static_cast<int>(position(k)))));
    return result;
}

}  // namespace

Array detail::from_memory(const void* elements, std::size_t count, DType stored, const Shape& shape,
                          std::optional<DType> type) {
    const Shape extents = shape_to_hold("array", {count}, shape);
    const std::span data(static_cast<const std::byte*>(elements), count * itemsize(stored));
    if (!type || *type == stored) return upload(current_device(), extents, stored, data);

    // On the host, since the device may lack the stored type.
    for (std::size_t k = 0; k < count; ++k) check_element("array", element_at(elements, k, stored), *type);
    std::vector<std::byte> converted(count * itemsize(*type));
    convert(data, stored, converted.data(), *type);
    return upload(current_device(), extents, *type, converted);
}

Array array(const std::vector<bool>& elements, const Shape& shape, std::optional<DType> type) {
    const std::vector<std::uint8_t> bytes(elements.begin(), elements.end());
    return detail::from_memory(bytes.data(), bytes.size(), bool_, shape, type);
}

Array zeros(const Shape& shape, DType type) { return filled("zeros", shape, 0, type); }
Array ones(const Shape& shape, DType type) { return filled("ones", shape, 1, type); }
Array empty(const Shape& shape, DType type) { return filled("empty", shape, 0, type); }

Array full(const Shape& shape, const Operand& value, std::optional<DType> type) {
    return filled("full", shape, value, type ? *type : common_type(value));
}

Array zeros_like(const Array& a, std::optional<DType> type) { return full_like(a, 0, type); }
Array ones_like(const Array& a, std::optional<DType> type) { return full_like(a, 1, type); }
Array empty_like(const Array& a, std::optional<DType> type) { return full_like(a, 0, type); }

Array full_like(const Array& a, const Operand& value, std::optional<DType> type) {
    return fitted("full_like", value, type ? *type : type_of(a), shape_of(a), a);
}

Array arange(Scalar stop, std::optional<DType> type) {
    const bool is_iota = stop.kind == Scalar::Kind::integer && stop.real >= 0 && fits(stop, int32) && !type;
    return is_iota ? counting("arange", static_cast<std::int64_t>(stop.integer)) : arange(0, stop, 1, type);
}

Array arange(Scalar start, Scalar stop, std::optional<DType> type) { return arange(start, stop, 1, type); }

Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> type) {
    if (step.real == 0) fail("arange: the step cannot be 0");
    constexpr auto real = Scalar::Kind::real;
    if (start.kind != real && stop.kind != real && step.kind != real)
        return integer_range(start, stop, step, type);
    return real_range(start.real, stop.real, step.real, type.value_or(float32));
}

Array linspace(Scalar start, Scalar stop, AnyInteger count, DType type) {
    if (count.value < 0) fail("linspace: the count {} is negative", count.value);
    const Array i = counting("linspace", count.value);
    const double step = count.value > 1 ? (stop.real - start.real) / static_cast<double>(count.value - 1) : 0;
    const Array between = progression(i, start.real, step, spacing_type(type));
    const Array pinned = where(i == 0, start.real, where(i == count.value - 1, stop.real, between));
    return (ir::is_integer(type) ? floor(pinned) : pinned).astype(type);
}

Array logspace(Scalar start, Scalar stop, AnyInteger count, DType type) {
    if (count.value < 0) fail("logspace: the count {} is negative", count.value);
    return pow(10.0, linspace(start, stop, count, spacing_type(type))).astype(type);
}

Array eye(AnyInteger n, DType type) { return eye(n, n, 0, type); }
Array identity(AnyInteger n, DType type) { return eye(n, type); }

Array eye(AnyInteger rows, AnyInteger columns, AnyInteger k, DType type) {
    const Shape shape{rows, columns};
    check_shape("eye", shape);
    ir::Place* place = &current_device();
    return (coordinates(shape, only(1), place) - coordinates(shape, only(0), place) == k.value).astype(type);
}

Array indices(const Shape& shape, DType type) {
    check_rank("indices", shape.size() + 1);
    check_shape("indices", followed_by({shape.size()}, shape));
    std::vector<Array> planes;
    for (int axis = 0; axis < ir::rank_of(shape); ++axis)
        planes.push_back(coordinates(shape, only(axis), &current_device()).astype(type));
    return planes.empty() ? zeros({0}, type) : stack(planes);
}

std::tuple<Array, Array> meshgrid(const Array& x, const Array& y, Indexing indexing) {
    return std::tuple_cat(grid<2>({x, y}, indexing));
}

std::tuple<Array, Array, Array> meshgrid(const Array& x, const Array& y, const Array& z, Indexing indexing) {
    return std::tuple_cat(grid<3>({x, y, z}, indexing));
}

}  // namespace vgpu
