// `einsum`, and the calls that are forms of it.

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// A letter for each axis. Digits stand for the axes of an ellipsis, counted from its last.
using Labels = std::string;

bool has_label(std::string_view labels, char label) { return labels.find(label) != labels.npos; }

Labels labels_where(Labels labels, const auto& test) {
    std::erase_if(labels, [&](char label) { return !test(label); });
    return labels;
}

struct Factor {
    Array array;
    Labels labels;
};

class Contraction {
public:
    Contraction(Name name, std::vector<Factor> factors, Labels output)
        : name_(name), factors_(std::move(factors)), output_(std::move(output)) {}

    Array run() && {
        Promotion promotion;
        for (const Factor& factor : factors_) {
            check_same_device(name_, factors_.front().array, factor.array);
            promotion.add(factor.array);
            note_extents(factor);
        }
        const DType type = promotion.type();
        check_rank(name_, output_.size());
        check_shape(name_, shape_for(output_));
        for (Factor& factor : factors_)
            factor = with_distinct_labels(
                {factor.array.astype(type).astype(type == float16 ? float32 : type), factor.labels});
        for (std::size_t k = 0; k < factors_.size(); ++k)
            factors_[k] = summed(factors_[k], labels_beside(k, k));
        while (factors_.size() > 1) multiply_cheapest_pair();
        return arranged(factors_.front(), output_).astype(type);
    }

private:
    void note_extents(const Factor& factor) {
        for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
            const char label = factor.labels[axis];
            const std::int64_t extent = shape_of(factor.array)[axis];
            std::int64_t& known = extents_.try_emplace(label, extent).first->second;
            const bool repeats = factor.labels.find(label) < axis;
            const std::int64_t other = repeats ? shape_of(factor.array)[factor.labels.find(label)] : known;
            if (extent != other && (repeats || (extent != 1 && other != 1))) {
                fail("{}: {} has the extent {} in the shape {}, but {} elsewhere", name_,
                     std::isdigit(label) != 0 ? "an axis of the ellipsis" : fmt::format("the axis {}", label),
                     extent, to_string(shape_of(factor.array)), other);
            }
            if (extent != 1) known = extent;
        }
    }

    Shape shape_for(const Labels& labels) const {
        Shape shape;
        for (const char label : labels) shape.push_back(extents_.at(label));
        return shape;
    }

    double size_of(const Labels& labels) const {
        double size = 1;
        for (const char label : labels) size *= static_cast<double>(extents_.at(label));
        return size;
    }

    Factor with_distinct_labels(Factor factor) const {
        for (std::size_t axis = 0; axis < factor.labels.size();) {
            const char label = factor.labels[axis];
            const std::size_t again = factor.labels.find(label, axis + 1);
            if (again == Labels::npos) {
                ++axis;
                continue;
            }
            rebind(factor.array, diagonal(factor.array, 0, axis, again));
            factor.labels.erase(again, 1).erase(axis, 1).push_back(label);
        }
        return {broadcast(factor.array, shape_for(factor.labels)), factor.labels};
    }

    /// Those that the output and the other factors have.
    Labels labels_beside(std::size_t first, std::size_t second) const {
        Labels labels = output_;
        for (std::size_t k = 0; k < factors_.size(); ++k)
            labels += k == first || k == second ? "" : factors_[k].labels;
        return labels;
    }

    static Factor summed(const Factor& factor, const Labels& kept) {
        AxisSet axes = 0;
        for (int axis = 0; axis < factor.array.ndim(); ++axis) {
            if (!has_label(kept, factor.labels[axis])) axes |= only(axis);
        }
        return {primitive::reduce(factor.array, Op::add, axes),
                labels_where(factor.labels, [&](char label) { return has_label(kept, label); })};
    }

    /// With these axes, along some of which it may be broadcast.
    Array arranged(const Factor& factor, const Labels& labels) const {
        ir::AxisMap map = ir::AxisMap::identity(factor.array.ndim());
        for (std::size_t axis = 0; axis < factor.labels.size(); ++axis)
            map.axis[axis] = static_cast<std::int8_t>(labels.find(factor.labels[axis]));
        return primitive::view(factor.array, shape_for(labels), map);
    }

    Factor product_of(const Factor& a, const Factor& b, const Labels& kept) const {
        const Labels rows = labels_where(a.labels, [&](char label) { return !has_label(b.labels, label); });
        const Labels columns =
            labels_where(b.labels, [&](char label) { return !has_label(a.labels, label); });
        const Labels batch = labels_where(
            a.labels, [&](char label) { return has_label(b.labels, label) && has_label(kept, label); });
        const Labels inner = labels_where(a.labels, [&](char label) { return !has_label(kept, label); });
        check_rank(name_, batch.size() + rows.size() + columns.size());
        // Without a matrix product's reuse, a plain sum is as fast, and fuses.
        if (const Labels all = a.labels + columns;
            all.size() <= max_ndim && (rows.empty() || columns.empty() || inner.empty()))
            return summed({arranged(a, all) * arranged(b, all), all}, kept);
        const auto as_matrices = [&](const Factor& factor, const Labels& down, const Labels& across) {
            const auto count = [&](const Labels& labels) { return ir::element_count(shape_for(labels)); };
            return reshaped(arranged(factor, batch + down + across),
                            {count(batch), count(down), count(across)});
        };
        const Labels labels = batch + rows + columns;
        return {
            reshaped(matmul(as_matrices(a, rows, inner), as_matrices(b, inner, columns)), shape_for(labels)),
            labels};
    }

    void multiply_cheapest_pair() {
        std::pair<std::size_t, std::size_t> best{0, 1};
        double least = std::numeric_limits<double>::infinity();
        for (std::size_t second = 1; second < factors_.size(); ++second) {
            for (std::size_t first = 0; first < second; ++first) {
                const Labels& own = factors_[first].labels;
                const double cost = size_of(own + labels_where(factors_[second].labels, [&](char label) {
                                                return !has_label(own, label);
                                            }));
                if (cost < least) best = {first, second};
                least = std::min(least, cost);
            }
        }
        const auto [first, second] = best;
        factors_[first] = product_of(factors_[first], factors_[second], labels_beside(first, second));
        factors_.erase(factors_.begin() + static_cast<std::ptrdiff_t>(second));
    }

    Name name_;
    std::vector<Factor> factors_;
    Labels output_;
    std::map<char, std::int64_t> extents_;
};

constexpr std::string_view ellipsis_labels = "76543210";

/// Writes out the ellipsis, if the term has one, as so many axes.
Labels expanded_labels(std::string term, std::size_t hidden_axes) {
    const std::size_t dots = term.find("...");
    if (dots != term.npos) term.erase(dots, 3);
    if (!std::ranges::all_of(term, [](unsigned char c) { return c < 128 && std::isalpha(c) != 0; }))
        fail("einsum: \"{}\" may have only letters and one ellipsis", term);
    return dots == term.npos ? term : term.insert(dots, ellipsis_labels.substr(max_ndim - hidden_axes));
}

Labels output_labels(const std::optional<std::string>& term, const Labels& inputs) {
    const std::size_t hidden =
        std::ranges::count_if(ellipsis_labels, [&](char label) { return has_label(inputs, label); });
    if (!term) {
        Labels once = labels_where(inputs, [&](char label) {
            return std::isalpha(label) != 0 && std::ranges::count(inputs, label) == 1;
        });
        std::ranges::sort(once);
        return expanded_labels("..." + once, hidden);
    }
    if (hidden > 0 && !has_label(*term, '.'))
        fail("einsum: the output \"{}\" needs the ellipsis that an operand has", *term);
    Labels labels = expanded_labels(*term, hidden);
    for (const char label : labels) {
        if (!has_label(inputs, label)) fail("einsum: the output's axis {} is in no operand", label);
        if (std::ranges::count(labels, label) > 1) fail("einsum: the output has the axis {} twice", label);
    }
    return labels;
}

Array contracted(Name name, const Array& a, const Array& b, const Shape& axes_of_a, const Shape& axes_of_b) {
    Labels first = Labels("abcdefgh").substr(0, a.ndim());
    Labels second = Labels("ijklmnop").substr(0, b.ndim());
    for (std::size_t k = 0; k < axes_of_a.size(); ++k) {
        const int i = checked_axis(name, axes_of_a[k], shape_of(a));
        const int j = checked_axis(name, axes_of_b[k], shape_of(b));
        if (shape_of(a)[i] != shape_of(b)[j]) {
            fail("{}: cannot multiply {} by {}: the inner sizes {} and {} differ", name,
                 to_string(shape_of(a)), to_string(shape_of(b)), shape_of(a)[i], shape_of(b)[j]);
        }
        second[j] = first[i];
    }
    return Contraction(name, {{a, first}, {b, second}}, output_labels({}, first + second)).run();
}

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
    std::string rest(subscripts);
    std::erase(rest, ' ');
    std::optional<std::string> output;
    if (const std::size_t arrow = rest.find("->"); arrow != rest.npos) {
        output = rest.substr(arrow + 2);
        rest.resize(arrow);
    }
    if (const auto terms = std::ranges::count(rest, ',') + 1; terms != std::ssize(operands))
        fail("einsum: \"{}\" is for {} operands, but there are {}", subscripts, terms, operands.size());
    std::vector<Factor> factors;
    Labels inputs;
    for (const Array& a : operands) {
        const std::string term = rest.substr(0, rest.find(','));
        rest.erase(0, term.size() + 1);
        const auto hidden = std::max<std::int64_t>(a.ndim() - std::ssize(expanded_labels(term, 0)), 0);
        factors.push_back({a, expanded_labels(term, hidden)});
        if (std::ssize(factors.back().labels) != a.ndim())
            fail("einsum: \"{}\" does not have a letter for each axis of the shape {}", term,
                 to_string(shape_of(a)));
        inputs += factors.back().labels;
    }
    return Contraction("einsum", std::move(factors), output_labels(output, inputs)).run();
}

Array tensordot(const Array& a, const Array& b, AnyInteger count) {
    if (count.value < 0 || count.value > std::min(a.ndim(), b.ndim()))
        fail("tensordot: cannot sum over {} axes of {} and {}", count.value, to_string(shape_of(a)),
             to_string(shape_of(b)));
    Shape last;
    Shape first;
    for (std::int64_t k = 0; k < count.value; ++k) {
        last.push_back(k - count.value);
        first.push_back(k);
    }
    return contracted("tensordot", a, b, last, first);
}

Array tensordot(const Array& a, const Array& b, const detail::Axes& axes_of_a,
                const detail::Axes& axes_of_b) {
    checked_axes("tensordot", axes_of_a, shape_of(a));
    checked_axes("tensordot", axes_of_b, shape_of(b));
    if (axes_of_a.list.size() != axes_of_b.list.size())
        fail("tensordot: the axes {} and {} must be equally many", to_string(axes_of_a.list),
             to_string(axes_of_b.list));
    return contracted("tensordot", a, b, axes_of_a.list, axes_of_b.list);
}

Array inner(const Array& a, const Array& b) {
    const Shape axes = a.ndim() == 0 || b.ndim() == 0 ? Shape() : Shape{-1};
    return contracted("inner", a, b, axes, axes);
}

Array vdot(const Array& a, const Array& b) { return contracted("vdot", conj(ravel(a)), ravel(b), {0}, {0}); }

Array kron(const Array& a, const Array& b) {
    check_same_device("kron", a, b);
    Array coarse = a;
    Array fine = b;
    while (coarse.ndim() < fine.ndim()) rebind(coarse, expand_dims(coarse, 0));
    while (fine.ndim() < coarse.ndim()) rebind(fine, expand_dims(fine, 0));
    Shape shape;
    for (int axis = 0; axis < fine.ndim(); ++axis)
        shape.push_back(checked_product("kron", shape_of(coarse)[axis], shape_of(fine)[axis]));
    check_shape("kron", shape);
    if (2 * fine.ndim() > max_ndim) {
        const Array tiles = tile(fine, shape_of(coarse));
        for (int axis = 0; axis < fine.ndim(); ++axis)
            rebind(coarse, repeat(coarse, shape_of(fine)[axis], axis));
        return coarse * tiles;
    }
    Shape blocks;
    for (int axis = 0; axis < fine.ndim(); ++axis)
        blocks = followed_by(blocks, {shape_of(coarse)[axis], shape_of(fine)[axis]});
    constexpr AxisSet even_axes = 0b01010101;
    return reshaped(
        spread(coarse, blocks, even_axes) * spread(fine, blocks, static_cast<AxisSet>(~even_axes)), shape);
}

}  // namespace vgpu
