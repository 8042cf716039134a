// Random expressions.

#include <algorithm>
#include <numeric>

#include "draft.hpp"
#include "library.hpp"
#include "operations.hpp"

namespace property {
namespace {

using enum DType;
using eager::product;

DType random_type(Draft& draft) {
    Dice& dice = draft.form;
    if (draft.numbers == Numbers::real || draft.numbers == Numbers::smooth) return float64;
    if (draft.numbers == Numbers::full && dice.one_in(3)) return float64;
    if (!dice.one_in(4)) return dice.among({float32, float32, int32});
    return dice.among(
        {bool_, bool_, int8, uint8, uint8, int16, uint16, uint32, int64, uint64, float16, float64});
}

Integers random_shape(Draft& draft) {
    Integers shape;
    for (int rank = draft.form.among({0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5}); rank > 0; --rank) {
        const std::int64_t extent = draft.form.among(draft.extents);
        shape.push_back(extent);
        if (bulk(shape) > draft.size_limit) shape.pop_back();
    }
    return shape;
}

Integers all_axes(const Expr& a) {
    Integers axes(a.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Expr numeric(const Expr& a) { return a.type() == bool_ ? cast(a, int32) : a; }

/// A range of `count` positions somewhere in an axis. Replays mostly keep a start's alignment.
Pick random_range(Draft& draft, std::int64_t length, std::int64_t count, std::int64_t step) {
    if (count == 0) return {.count = 0};
    if ((count - 1) * std::abs(step) >= length) step = step < 0 ? -1 : 1;
    const std::int64_t span = (count - 1) * std::abs(step);
    std::int64_t first = draft.detail.below(length - span);
    if (draft.form.one_in(3)) first -= first % 4;
    return {.start = step > 0 ? first : first + span, .count = count, .step = step};
}

int random_step(Dice& dice) { return dice.among({1, 1, 1, 1, 1, 1, -1, -1, 2, 3, -2}); }

bool covers(const Integers& outer, const Integers& inner) {
    return std::ranges::equal(outer, inner, std::greater_equal());
}

/// A view of `a` with the given shape, or new data if `a` is too small.
Expr fitted(Draft& draft, const Expr& a, const Integers& shape) {
    if (a.shape() == shape) return a;
    if (covers(a.shape(), shape)) {
        Selection window;
        for (int k = 0; k < a.rank(); ++k) {
            window.push_back(random_range(draft, a.shape()[k], shape[k], random_step(draft.form)));
        }
        return selected(a, window);
    }
    if (a.sample.size() < product(shape)) return draft.input(shape, a.type());
    return reshaped(fitted(draft, reshaped(a, {a.sample.size()}), {product(shape)}), shape);
}

/// Valid positions along an axis: either data, which may count from the end, or computed.
Expr random_positions(Draft& draft, const Integers& shape, std::int64_t length) {
    const int last = static_cast<int>(length) - 1;
    if (draft.numbers == Numbers::smooth || draft.form.one_in(2))
        return draft.input(shape, draft.form.among({int32, int32, int64}), -last - 1, last);
    return random_like(draft, shape, int32, 1) * 37 % static_cast<double>(length);
}

// Each of these grows an expression by one operation, or returns it as it is if the operation does not apply.

Expr with_operand(Draft& draft, const Expr& a, int depth) {
    const Expr b = draft.form.one_in(8) ? a : random_operand(draft, a.shape(), a.type(), depth);
    return draft.form.one_in(2) ? random_arithmetic(draft, a, b) : random_arithmetic(draft, b, a);
}

Expr with_scalar_operand(Draft& draft, const Expr& a, int /*depth*/) {
    using enum Binary;
    const Binary op =
        draft.form.among({add, add, subtract, multiply, multiply, maximum, remainder, floor_divide});
    double scalar = draft.detail.between(op == remainder || op == floor_divide ? 1 : 0, 5);
    if (!eager::is_unsigned(a.type()) && draft.detail.one_in(3)) scalar = -scalar;
    if (eager::is_float(a.type()) && draft.detail.one_in(3)) scalar /= 2;
    return binary(op, numeric(a), scalar);
}

Expr with_outer_operand(Draft& draft, const Expr& a, int depth) {
    Integers shape(a.rank() + 1, 1);
    shape[0] = draft.form.among(draft.extents);
    if (a.rank() > 3 || shape[0] * bulk(a.shape()) > draft.size_limit) return a;
    return random_arithmetic(draft, a, random_like(draft, shape, a.type(), depth));
}

Expr with_unary(Draft& draft, const Expr& a, int /*depth*/) {
    if (eager::is_float(a.type()) && draft.form.one_in(3)) return unary(Unary::floor, a);
    return unary(draft.form.among({Unary::negative, Unary::abs}), numeric(a));
}

Expr with_comparison(Draft& draft, const Expr& a, int depth) {
    const Expr b = random_operand(draft, a.shape(), a.type(), depth);
    const Expr mask = binary(draft.form.among({Binary::less, Binary::greater_equal, Binary::equal}), a, b);
    return draft.form.one_in(3) ? mask : choice(mask, a, random_operand(draft, a.shape(), a.type(), depth));
}

Expr with_cast(Draft& draft, const Expr& a, int /*depth*/) { return cast(a, random_type(draft)); }

Expr with_selection(Draft& draft, const Expr& a, int /*depth*/) {
    return a.rank() == 0 ? a : selected(a, random_selection(draft, a.shape()));
}

Expr with_reshape(Draft& draft, const Expr& a, int /*depth*/) {
    Integers shape;
    std::int64_t rest = a.sample.size();
    for (int parts = draft.form.below(3); parts > 0; --parts) {
        const std::int64_t wish =
            draft.form.one_in(2) ? draft.form.among(draft.extents) : draft.form.between(1, 6);
        shape.push_back(std::max<std::int64_t>(std::gcd(rest, wish), 1));
        rest /= shape.back();
    }
    shape.push_back(rest);
    return reshaped(a, draft.form.shuffled(shape));
}

Expr with_transpose(Draft& draft, const Expr& a, int /*depth*/) {
    const Integers axes = draft.form.shuffled(all_axes(a));
    return call(fmt::format("transpose({}, {})", a.text, text_of(axes)), LAMBDA(transpose(x, axes)), a);
}

Expr with_broadcast(Draft& draft, const Expr& a, int /*depth*/) {
    Integers shape = a.shape();
    if (a.rank() < 4) shape.insert(shape.begin(), 1);
    std::ranges::replace(shape, 1, draft.form.between(2, 4));
    if (bulk(shape) > draft.size_limit) return a;
    return call(fmt::format("broadcast_to({}, {})", a.text, text_of(shape)), LAMBDA(broadcast_to(x, shape)),
                a);
}

Expr with_padding(Draft& draft, const Expr& a, int /*depth*/) {
    if (a.rank() == 0 || a.rank() > 3 || bulk(a.shape()) > draft.size_limit / 4) return a;
    const auto border = static_cast<Border>(a.sample.size() == 0 ? 0 : draft.form.among({0, 0, 1, 2, 3}));
    const int width = draft.form.between(1, 4);
    return bordered(a, width, border, draft.detail.below(a.type() == bool_ ? 2 : 8));
}

Expr with_triangle(Draft& draft, const Expr& a, int /*depth*/) {
    const int diagonal = draft.detail.between(-2, 2);
    return a.rank() < 2 ? a
                        : call(fmt::format("triu({}, {})", a.text, diagonal), LAMBDA(triu(x, diagonal)), a);
}

Expr with_reduction(Draft& draft, const Expr& a, int /*depth*/) {
    using enum Reduction;
    if (a.rank() == 0) return a;
    Integers axes = draft.form.shuffled(all_axes(a));
    axes.resize(draft.form.between(1, a.rank()));
    Reduction op = draft.form.among({sum, sum, sum, sum, max, max, min, any, all, prod});
    const bool lacks_identity = op == max || op == min;
    if ((lacks_identity && a.sample.size() == 0) || (op == prod && eager::is_float(a.type()))) op = sum;
    Expr result = reduced(op, a, axes);
    if (!draft.form.one_in(3)) return result;

    // As in a softmax, the result meets its own source again.
    Integers kept = a.shape();
    for (const auto axis : axes) kept[axis] = 1;
    return random_arithmetic(draft, a, cast(reshaped(result, kept), a.type()));
}

/// As in a softmax or a normalisation, each row meets its own totals, several times over.
Expr with_row_totals(Draft& draft, const Expr& a, int /*depth*/) {
    if (a.rank() < 2 || a.sample.size() == 0) return a;
    Integers kept = a.shape();
    kept.back() = 1;
    Expr rows = draft.define(a);
    for (int count = draft.form.between(1, 3); count > 0; --count) {
        const Reduction op = draft.form.among({Reduction::sum, Reduction::max, Reduction::min});
        const Expr totals = cast(reshaped(reduced(op, rows, {a.rank() - 1}), kept), a.type());
        rows = draft.define(random_arithmetic(draft, rows, totals));
    }
    return rows;
}

Expr with_move_along_axis(Draft& draft, const Expr& a, int depth) {
    if (a.rank() == 0) return a;
    const int axis = draft.form.below(a.rank());
    if (draft.form.one_in(4)) return flipped(a, axis);
    if (draft.form.one_in(2) || bulk(a.shape()) > draft.size_limit / 4) {
        return rolled(a, draft.detail.between(-9, 9), axis);
    }
    Integers shape = a.shape();
    shape[axis] = draft.form.one_in(2) ? shape[axis] : draft.form.below(4);
    const Expr b = random_like(draft, shape, a.type(), depth);
    return call(fmt::format("concatenate({{{}, {}}}, {})", a.text, b.text, axis), LAMBDA2(joined(x, y, axis)),
                a, b);
}

Expr with_order(Draft& draft, const Expr& a, int /*depth*/) {
    if (a.rank() == 0) return a;
    const int axis = draft.form.below(a.rank());
    const std::string arguments = fmt::format("({}, {})", a.text, axis);
    switch (draft.form.below(a.sample.size() == 0 ? 4 : 6)) {
        case 0: return call("sort" + arguments, LAMBDA(sort(x, axis)), a);
        case 1: return call("argsort" + arguments, LAMBDA(argsort(x, axis)), a);
        case 4: return call("argmax" + arguments, LAMBDA(argmax(x, axis)), a);
        case 5: return call("argmin" + arguments, LAMBDA(argmin(x, axis)), a);
        default: return call("cumsum" + arguments, LAMBDA(cumsum(x, axis)), a);
    }
}

Expr with_gather(Draft& draft, const Expr& a, int /*depth*/) {
    if (a.rank() == 0 || a.sample.size() == 0) return a;
    if (draft.form.one_in(3)) return selected(a, random_index(draft, a.shape()));
    const int axis = draft.form.below(a.rank());
    const std::int64_t length = a.shape()[axis];
    const std::int64_t count = draft.form.between(0, length + 2);
    if (draft.form.one_in(2)) {
        const Expr positions = random_positions(draft, {count}, length);
        return call(fmt::format("take({}, {}, {})", a.text, positions.text, axis), LAMBDA2(take(x, y, axis)),
                    a, positions);
    }
    Integers shape = a.shape();
    shape[axis] = count;
    const Expr positions = random_positions(draft, shape, length);
    return call(fmt::format("take_along_axis({}, {}, {})", a.text, positions.text, axis),
                LAMBDA2(take_along_axis(x, y, axis)), a, positions);
}

Expr with_scatter(Draft& draft, const Expr& a, int depth) {
    if (a.rank() == 0 || a.sample.size() == 0) return a;
    Integers shape = a.shape();
    shape[0] = draft.form.between(0, 2 * shape[0]);
    const Expr base = numeric(a);
    const Expr positions = random_positions(draft, {shape[0]}, a.shape()[0]);
    const Expr values = random_operand(draft, shape, base.type(), depth);
    const auto function = [](const auto&... operands) { return scatter_add(operands...); };
    return call(fmt::format("scatter_add({}, {}, {})", base.text, positions.text, values.text), function,
                base, positions, values);
}

Expr with_matmul(Draft& draft, const Expr& a, int depth) {
    if (a.rank() < 2) return a;
    Integers shape(a.shape().begin() + draft.form.among({0, a.rank() - 2}), a.shape().end() - 2);
    shape.insert(shape.end(), {a.shape().back(), draft.form.among(draft.extents)});
    if (bulk(a.shape()) * shape.back() > 4 * draft.size_limit) return a;
    const Expr b = random_like(draft, shape, a.type(), depth);
    const Expr result = call(fmt::format("matmul({}, {})", a.text, b.text), LAMBDA2(matmul(x, y)), a, b);
    return draft.form.one_in(2) ? result : with_operand(draft, result, 0);
}

/// A function of the math library, with its operands kept where it is smooth.
Expr with_function(Draft& draft, const Expr& a, int depth) {
    if (draft.numbers == Numbers::whole || !eager::is_float(a.type())) return a;
    const Expr b = random_operand(draft, a.shape(), a.type(), depth);
    const auto positive = [](const Expr& x) { return unary(Unary::sin, x) + 2; };
    switch (draft.form.below(9)) {
        case 0: return unary(Unary::sin, a);
        case 1: return unary(Unary::exp, unary(Unary::tanh, a));
        case 2: return unary(Unary::log, positive(a));
        case 3: return unary(Unary::sigmoid, a);
        case 4: return binary(Binary::divide, a, positive(b));
        case 5: return binary(Binary::pow, positive(a), unary(Unary::tanh, b));
        case 6: return binary(Binary::hypot, a, positive(b));
        case 7: return binary(Binary::atan2, a, positive(b));
        default: return binary(Binary::logaddexp, a, b);
    }
}

/// Sums and products along an axis, whole or running.
Expr with_smooth_total(Draft& draft, const Expr& a, int /*depth*/) {
    if (draft.numbers == Numbers::whole || !eager::is_float(a.type()) || a.rank() == 0) return a;
    const int axis = draft.form.below(a.rank());
    const std::string arguments = fmt::format("({}, {})", a.text, axis);
    switch (draft.form.below(4)) {
        case 0: return reduced(Reduction::sum, a, {axis});
        case 1: return reduced(Reduction::prod, a, draft.form.one_in(4) ? all_axes(a) : Integers{axis});
        case 2: return call("cumsum" + arguments, LAMBDA(cumsum(x, axis)), a);
        default: return call("cumprod" + arguments, LAMBDA(cumprod(x, axis)), a);
    }
}

/// An entry that is listed more often is chosen more often.
constexpr std::array growers{
    with_operand,        with_operand,        with_operand,         with_operand,
    with_scalar_operand, with_scalar_operand, with_unary,           with_cast,
    with_broadcast,      with_triangle,       with_outer_operand,   with_comparison,
    with_selection,      with_selection,      with_selection,       with_reshape,
    with_reshape,        with_transpose,      with_transpose,       with_padding,
    with_reduction,      with_reduction,      with_move_along_axis, with_move_along_axis,
    with_order,          with_gather,         with_scatter,         with_matmul,
    with_matmul,         with_row_totals,     with_function,        with_function,
    with_smooth_total};

constexpr std::array smooth_growers{with_operand,   with_operand,       with_function,        with_function,
                                    with_function,  with_smooth_total,  with_smooth_total,    with_broadcast,
                                    with_triangle,  with_outer_operand, with_selection,       with_reshape,
                                    with_transpose, with_padding,       with_move_along_axis, with_gather,
                                    with_scatter,   with_matmul};

}  // namespace

Expr random_input(Draft& draft) {
    const Integers shape = random_shape(draft);
    const DType type = random_type(draft);
    if (draft.numbers == Numbers::real) return draft.input(shape, type);  // A tie would be a kink.
    switch (draft.form.below(8)) {
        case 0: return draft.define(filled(shape, draft.detail.below(type == bool_ ? 2 : 6), type));
        case 1: return draft.define(cast(reshaped(counting(product(shape)), shape), type));
        default: return draft.input(shape, type);
    }
}

Expr random_expr(Draft& draft, int depth) {
    if (depth > 0) {
        const Expr operand = random_expr(draft, depth - 1);
        const auto grow =
            draft.numbers == Numbers::smooth ? draft.form.among(smooth_growers) : draft.form.among(growers);
        return grow(draft, operand, draft.form.below(depth));
    }
    if (draft.scope.variables.empty() || draft.form.one_in(12)) return random_input(draft);
    return draft.variable(draft.form.among(draft.names()));
}

Expr random_like(Draft& draft, const Integers& shape, DType type, int depth) {
    std::vector<std::string> names = draft.names();
    std::erase_if(names,
                  [&](const auto& name) { return !covers(draft.scope.variables.at(name).shape, shape); });
    const bool any_source = names.empty() || draft.form.one_in(3);
    const Expr source = any_source ? random_expr(draft, depth) : draft.variable(draft.form.among(names));
    const Expr view = fitted(draft, source, shape);
    // Negative values have no exact counterpart here in uint64, and none at all if they are floats.
    const bool lose_sign = eager::is_unsigned(type) && (type == uint64 || eager::is_float(view.type()));
    return cast(lose_sign ? unary(Unary::abs, view) : view, type);
}

Expr random_operand(Draft& draft, const Integers& shape, DType type, int depth) {
    if (!draft.form.one_in(4)) return random_like(draft, shape, type, depth);
    Integers smaller(shape.begin() + draft.form.between(0, std::ssize(shape)), shape.end());
    for (auto& extent : smaller) extent = draft.form.one_in(3) ? 1 : extent;
    return random_like(draft, smaller, type, depth);
}

Expr random_arithmetic(Draft& draft, const Expr& a, const Expr& b) {
    using enum Binary;
    if (draft.numbers == Numbers::smooth && a.type() != bool_)
        return binary(draft.form.among({add, subtract, multiply}), a, b);
    std::vector<Binary> ops{add, add, add, multiply, maximum, minimum};
    if (a.type() != bool_) ops.insert(ops.end(), {subtract, subtract});
    if (!eager::is_float(a.type())) ops.insert(ops.end(), {bitwise_and, bitwise_or, bitwise_xor});
    if (!eager::is_float(a.type()) && a.type() != bool_) ops.insert(ops.end(), {remainder, floor_divide});
    return binary(draft.form.among(ops), a, b);
}

Selection random_selection(Draft& draft, const Integers& shape) {
    Selection selection;
    for (const std::int64_t length : shape) {
        if (shape.size() < 4 && draft.form.one_in(12)) selection.push_back({.kind = Pick::Kind::new_axis});
        if (length > 0 && draft.form.one_in(5)) {
            selection.push_back({.kind = Pick::Kind::point, .start = draft.detail.below(length)});
            continue;
        }
        const std::int64_t part = draft.form.between(1, length + 1);
        const std::int64_t count =
            draft.form.among({length, length, length - 1, length - 2, length / 2, part, part});
        const std::int64_t least = draft.form.one_in(10) ? 0 : 1;
        selection.push_back(
            random_range(draft, length, std::min(std::max(count, least), length), random_step(draft.form)));
    }
    return selection;
}

Selection moved(Draft& draft, Selection selection, const Integers& shape) {
    auto length = shape.begin();
    for (Pick& pick : selection) {
        if (pick.kind == Pick::Kind::new_axis) continue;
        const Pick range =
            random_range(draft, *length++, pick.count, draft.form.one_in(6) ? -pick.step : pick.step);
        pick.start = range.start;
        pick.step = range.step;
    }
    return selection;
}

Expr random_index(Draft& draft, const Integers& shape) {
    if (draft.nesting > 0 && shape[0] == 0) return draft.input({0}, int32);
    if (draft.nesting > 0 || (shape[0] > 0 && draft.form.one_in(2))) {
        return random_positions(draft, {draft.form.between(0, shape[0] + 2)}, shape[0]);
    }
    const Integers leading(shape.begin(), shape.begin() + draft.form.between(1, std::ssize(shape)));
    if (draft.numbers == Numbers::smooth) return draft.input(leading, bool_, 0, 1);
    return binary(Binary::less, random_like(draft, leading, int32, 1), 2);
}

}  // namespace property
