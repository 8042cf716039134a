#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "eager.hpp"

namespace eager {
namespace {

using enum DType;
using Line = std::vector<double>;

/// A shape seen as (outer, length, inner) around one axis.
struct Around {
    Around(const Integers& shape, std::int64_t axis)
        : length(shape.at(axis)),
          outer(product({shape.begin(), shape.begin() + axis})),
          inner(product({shape.begin() + axis + 1, shape.end()})) {}

    std::int64_t at(std::int64_t o, std::int64_t k, std::int64_t i) const {
        return (o * length + k) * inner + i;
    }

    std::int64_t length;
    std::int64_t outer;
    std::int64_t inner;
};

/// Gives an axis a new length. `element(o, k, i)` is the value at those coordinates around the axis.
template <class Element>
Tensor tabulate(const Tensor& a, std::int64_t axis, std::int64_t length, Element element) {
    Tensor result{.shape = a.shape, .type = a.type, .error = a.error};
    result.shape.at(axis) = length;
    const Around to(result.shape, axis);
    result.values.reserve(product(result.shape));
    for (std::int64_t o = 0; o < to.outer; ++o) {
        for (std::int64_t k = 0; k < length; ++k) {
            for (std::int64_t i = 0; i < to.inner; ++i) result.values.push_back(element(o, k, i));
        }
    }
    return result;
}

/// Position k of the axis comes from position `source(k)`.
template <class Source>
Tensor rearrange(const Tensor& a, std::int64_t axis, std::int64_t length, Source source) {
    const Around from(a.shape, axis);
    return tabulate(a, axis, length,
                    [&](auto o, auto k, auto i) { return a.values.at(from.at(o, source(k), i)); });
}

/// Replaces each line along the axis by `change(line)`, which has `length` elements.
Tensor change_lines(const Tensor& a, std::int64_t axis, std::int64_t length,
                    const std::function<Line(Line)>& change) {
    const Around from(a.shape, axis);
    std::vector<Line> lines;
    for (std::int64_t o = 0; o < from.outer; ++o) {
        for (std::int64_t i = 0; i < from.inner; ++i) {
            Line line;
            for (std::int64_t k = 0; k < from.length; ++k) line.push_back(a.values[from.at(o, k, i)]);
            lines.push_back(change(line));
        }
    }
    return tabulate(a, axis, length, [&](auto o, auto k, auto i) { return lines[o * from.inner + i][k]; });
}

Tensor reduce(Tensor a, Integers axes, DType type, const std::function<double(const Line&)>& combine) {
    std::ranges::sort(axes, std::greater());
    for (const auto axis : axes) {
        a = change_lines(a, axis, 1, [&](const Line& line) { return Line{combine(line)}; });
        a.shape.erase(a.shape.begin() + axis);
    }
    a.type = type;
    return a;
}

Tensor running(const Tensor& a, int axis, const std::function<double(double, double)>& combine) {
    return change_lines(a, axis, a.shape[axis], [&](Line line) {
        std::partial_sum(line.begin(), line.end(), line.begin(), combine);
        return line;
    });
}

double total(const Line& line) { return std::accumulate(line.begin(), line.end(), 0.0); }
double product_of(const Line& line) {
    return std::accumulate(line.begin(), line.end(), 1.0, std::multiplies());
}

std::int64_t count_along(const Tensor& a, const Integers& axes) {
    std::int64_t count = 1;
    for (const auto axis : axes) count *= a.shape.at(axis);
    return count;
}

/// The first extreme is certain if no element was rounded.
Tensor position_of(const Tensor& a, int axis, const std::function<Line::const_iterator(const Line&)>& find) {
    Tensor positions = reduce(
        a, {axis}, int32, [&](const Line& line) { return static_cast<double>(find(line) - line.begin()); });
    positions.error = decided_by(a);
    return positions;
}

DType sum_type(DType type) {
    if (is_float(type)) return type;
    if (type == bool_) return int32;
    return is_unsigned(type) ? uint64 : int64;
}

/// An unknown error stays unknown, even for no terms.
double scaled(double error, std::int64_t terms) {
    return error * static_cast<double>(std::max<std::int64_t>(terms, 1));
}

/// `sums` of `terms` along `axes`, with the error that any order of adding may leave.
Tensor summed(Tensor sums, const Tensor& terms, const Integers& axes) {
    const std::int64_t count = count_along(terms, axes);
    sums.error = scaled(terms.error, count);
    return settled(std::move(sums), reduce(abs(terms), axes, terms.type, total), count);
}

/// The same for products, none of whose partial results exceeds the product of the magnitudes above 1.
Tensor multiplied(Tensor products, const Tensor& factors, const Integers& axes) {
    if (!is_float(factors.type)) return settled(std::move(products));
    Tensor bounds = factors;
    for (double& value : bounds.values) value = std::max(std::abs(value) + factors.error, 1.0);
    bounds = settled(reduce(bounds, axes, factors.type, product_of));
    const std::int64_t count = count_along(factors, axes);
    const double of_one_rounding = settled({.type = factors.type, .values = {0.99}}).error;
    products.error = std::isinf(bounds.error)
                         ? HUGE_VAL
                         : scaled(factors.error + of_one_rounding, count) * magnitude(bounds);
    return settled(std::move(products));
}

std::int64_t cyclic(std::int64_t position, std::int64_t period) {
    return (position % period + period) % period;
}

/// Where a position beyond the ends of an axis takes its value from.
std::int64_t folded(std::int64_t position, std::int64_t length, Border border) {
    if (border == Border::wrap) return cyclic(position, length);
    if (border == Border::edge || length == 1) return std::clamp<std::int64_t>(position, 0, length - 1);
    const std::int64_t phase = cyclic(position, 2 * length - 2);
    return phase < length ? phase : 2 * length - 2 - phase;
}

Tensor with_axis(Tensor a, int axis) {
    a.shape.insert(a.shape.begin() + axis, 1);
    return a;
}

}  // namespace

std::int64_t product(const Integers& extents) {
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

Tensor iota(const Integers& shape) {
    Tensor positions{.shape = shape, .type = int32, .values = Line(product(shape))};
    std::iota(positions.values.begin(), positions.values.end(), 0);
    return positions;
}

Integers broadcast_shape(Integers a, Integers b) {
    if (a.size() < b.size()) a.swap(b);
    b.insert(b.begin(), a.size() - b.size(), 1);
    std::ranges::transform(a, b, a.begin(), [](auto x, auto y) { return x == 1 ? y : x; });
    return a;
}

Tensor broadcast_to(const Tensor& a, const Integers& shape) {
    Tensor result = a;
    while (result.shape.size() < shape.size()) result = with_axis(result, 0);
    for (int axis = 0; axis < result.rank(); ++axis) {
        if (result.shape[axis] == shape.at(axis)) continue;
        if (result.shape[axis] != 1) throw std::invalid_argument("the shapes do not broadcast");
        result = rearrange(result, axis, shape[axis], [](auto) { return 0; });
    }
    return result;
}

Tensor reshape(Tensor a, const Integers& shape) {
    if (product(shape) != a.size()) throw std::invalid_argument("the sizes differ");
    a.shape = shape;
    return a;
}

Tensor transpose(const Tensor& a, const Integers& axes) {
    Tensor result = a;
    std::ranges::transform(axes, result.shape.begin(), [&](auto axis) { return a.shape[axis]; });
    Integers strides;
    for (const auto axis : axes) strides.push_back(Around(a.shape, axis).inner);
    for (std::int64_t position = 0; position < a.size(); ++position) {
        std::int64_t source = 0;
        std::int64_t rest = position;
        for (int axis = a.rank() - 1; axis >= 0; --axis) {
            source += rest % result.shape[axis] * strides[axis];
            rest /= result.shape[axis];
        }
        result.values[position] = a.values[source];
    }
    return result;
}

Tensor flip(const Tensor& a, int axis) {
    const std::int64_t length = a.shape[axis];
    return rearrange(a, axis, length, [&](auto k) { return length - 1 - k; });
}

Tensor roll(const Tensor& a, std::int64_t shift, int axis) {
    const std::int64_t length = a.shape[axis];
    return rearrange(a, axis, length, [&](auto k) { return cyclic(k - shift, length); });
}

Tensor padded(Tensor a, int width, Border border, int value) {
    for (int axis = 0; axis < a.rank(); ++axis) {
        const Around from(a.shape, axis);
        a = tabulate(a, axis, from.length + width + width, [&](auto o, auto k, auto i) -> double {
            const std::int64_t position = k - width;
            if (position >= 0 && position < from.length) return a.values[from.at(o, position, i)];
            if (border == Border::constant) return value;
            return a.values.at(from.at(o, folded(position, from.length, border), i));
        });
    }
    return a;
}

Tensor joined(const Tensor& a, const Tensor& b, int axis) {
    const Around first(a.shape, axis);
    const Around second(b.shape, axis);
    Tensor result = tabulate(a, axis, first.length + second.length, [&](auto o, auto k, auto i) {
        return k < first.length ? a.values[first.at(o, k, i)]
                                : b.values.at(second.at(o, k - first.length, i));
    });
    result.error = std::max(a.error, b.error);
    return result;
}

Tensor take(const Tensor& a, const Tensor& indices, int axis) {
    Tensor result = rearrange(a, axis, indices.size(), [&](auto k) {
        return cyclic(static_cast<std::int64_t>(indices.values[k]), a.shape[axis]);
    });
    const auto place = result.shape.erase(result.shape.begin() + axis);
    result.shape.insert(place, indices.shape.begin(), indices.shape.end());
    result.error = decided_by(indices, a.error);
    return result;
}

Tensor take_along_axis(const Tensor& a, const Tensor& indices, int axis) {
    const Around from(a.shape, axis);
    const Around to(indices.shape, axis);
    Tensor result = tabulate(a, axis, to.length, [&](auto o, auto k, auto i) {
        const auto index = static_cast<std::int64_t>(indices.values.at(to.at(o, k, i)));
        return a.values[from.at(o, cyclic(index, from.length), i)];
    });
    result.error = decided_by(indices, a.error);
    return result;
}

Tensor triu(const Tensor& a, int diagonal) {
    const int rows = a.rank() - 2;
    const Around from(a.shape, rows);
    return tabulate(a, rows, from.length, [&](auto o, auto row, auto column) {
        return column - row >= diagonal ? a.values[from.at(o, row, column)] : 0;
    });
}

Tensor select(Tensor a, const Selection& selection) {
    int axis = 0;
    for (const Pick& pick : selection) {
        if (pick.kind == Pick::Kind::new_axis) a = with_axis(a, axis);
        a = rearrange(a, axis, pick.count, [&](auto k) { return pick.start + k * pick.step; });
        if (pick.kind == Pick::Kind::point) {
            a.shape.erase(a.shape.begin() + axis);
        } else {
            ++axis;
        }
    }
    return a;
}

Tensor select(const Tensor& a, const Tensor& index) {
    if (index.type != bool_) return take(a, index, 0);
    Tensor chosen{.error = index.error};
    for (std::int64_t k = 0; k < index.size(); ++k) {
        if (index.values[k] != 0) chosen.values.push_back(static_cast<double>(k));
    }
    chosen.shape = {chosen.size()};
    Integers rows(a.shape.begin() + index.rank(), a.shape.end());
    rows.insert(rows.begin(), index.size());
    return take(reshape(a, rows), chosen, 0);
}

void put(Tensor& a, const Tensor& positions, const Tensor& values) {
    const Tensor spread = broadcast_to(values, positions.shape);
    for (std::int64_t k = 0; k < positions.size(); ++k) {
        a.values[static_cast<std::size_t>(positions.values[k])] = spread.values[k];
    }
    a.error = decided_by(positions, std::max(a.error, values.error));
}

Tensor scatter_add(const Tensor& a, const Tensor& indices, const Tensor& values) {
    const Tensor positions = take(iota(a.shape), indices, 0);
    const auto add_into = [&](Tensor totals, const Tensor& terms) {
        const Tensor spread = broadcast_to(terms, positions.shape);
        for (std::int64_t k = 0; k < positions.size(); ++k) {
            totals.values[static_cast<std::size_t>(positions.values[k])] += spread.values[k];
        }
        return totals;
    };
    Tensor result = add_into(a, values);
    result.error = decided_by(positions, a.error + scaled(values.error, indices.size()));
    return settled(result, add_into(abs(a), abs(values)), indices.size() + 1);
}

Tensor sum(const Tensor& a, const Integers& axes) {
    const Tensor terms = a.astype(sum_type(a.type));
    return summed(reduce(terms, axes, terms.type, total), terms, axes);
}

Tensor prod(const Tensor& a, const Integers& axes) {
    return multiplied(reduce(a, axes, sum_type(a.type), product_of), a, axes);
}

Tensor max(const Tensor& a, const Integers& axes) { return reduce(a, axes, a.type, std::ranges::max); }
Tensor min(const Tensor& a, const Integers& axes) { return reduce(a, axes, a.type, std::ranges::min); }
Tensor any(const Tensor& a, const Integers& axes) { return sum(a.astype(bool_), axes).astype(bool_); }

Tensor all(const Tensor& a, const Integers& axes) { return !any(!a.astype(bool_), axes); }

Tensor argmax(const Tensor& a, int axis) { return position_of(a, axis, std::ranges::max_element); }
Tensor argmin(const Tensor& a, int axis) { return position_of(a, axis, std::ranges::min_element); }

Tensor cumsum(const Tensor& a, int axis) {
    const Tensor terms = a.astype(sum_type(a.type));
    return summed(running(terms, axis, std::plus()), terms, {axis});
}

Tensor cumprod(const Tensor& a, int axis) {
    return multiplied(running(a, axis, std::multiplies()), a, {axis});
}

Tensor argsort(const Tensor& a, int axis) {
    Tensor result = change_lines(a, axis, a.shape[axis], [&](Line keys) {
        Line order = iota({a.shape[axis]}).values;
        std::ranges::stable_sort(order, {}, [&](double k) { return keys[static_cast<std::size_t>(k)]; });
        return order;
    });
    result.type = int32;
    result.error = decided_by(a);
    return result;
}

Tensor sort(const Tensor& a, int axis) {
    return change_lines(a, axis, a.shape[axis], [](Line line) {
        std::ranges::sort(line);
        return line;
    });
}

Tensor matmul(const Tensor& a, const Tensor& b) {
    const Tensor products = with_axis(a, a.rank()) * with_axis(b, b.rank() - 2);
    return sum(products, {products.rank() - 2}).astype(a.type);
}

}  // namespace eager
