#include "riders.hpp"

#include <numeric>

#include "operations.hpp"

namespace property {
namespace {

constexpr int listed = 3;

bool wraps(DType type) { return type != DType::float32 && type != DType::float64; }

/// For what feeds a field: whole numbers stay whole and small, and no rounding error grows.
Expr joined(const Expr& a, const Expr& b) { return wraps(a.type()) ? a + b : binary(Binary::minimum, a, b); }

/// For what only watches one. The order of the steps matters.
Expr accumulated(const Expr& so_far, const Expr& seen) {
    return so_far * (wraps(seen.type()) ? 3 : 0.5) + seen;
}

Selection everything(const Integers& shape) {
    Selection selection;
    for (const auto extent : shape) selection.push_back({.count = extent});
    return selection;
}

}  // namespace

Riders::Riders(Draft& outer, std::string field, int steps, bool traced)
    : form_(outer.form),
      field_(std::move(field)),
      type_(outer.variable(field_).type()),
      shape_(outer.variable(field_).shape()) {
    constexpr int odds = 5;
    if (form_.one_in(odds)) clock_ = add_state(outer, {});
    if (form_.one_in(odds)) total_ = add_state(outer, {});
    if (form_.one_in(odds)) sampled_ = add_state(outer, {shape_.begin() + 1, shape_.end()});
    Integers rows = shape_;
    rows[0] = listed;
    positions_ = outer.input({listed}, DType::int32, 0, static_cast<int>(shape_[0]) - 1).text;
    if (form_.one_in(odds)) received_ = add_state(outer, rows);
    if (form_.one_in(odds)) amplitudes_ = outer.input(rows, type_, 0, 9).text;
    if (form_.one_in(odds)) wall_ = outer.input(shape_, DType::bool_, 0, 1).text;
    if (form_.one_in(2 * odds) && outer.nesting == 0)
        coins_ = coins(shape_, outer.detail.below(1000), steps, traced);
    if (!form_.one_in(odds)) return;
    const int count = form_.between(2, 4);
    short_axis_ = form_.one_in(2) ? 0 : static_cast<int>(shape_.size());
    Integers stacked = shape_;
    stacked.insert(stacked.begin() + short_axis_, count);
    planes_ = add_state(outer, stacked);
    order_ = outer.input({count}, DType::int32, 0, count - 1).text;
}

std::string Riders::add_state(Draft& outer, const Integers& shape) {
    return states_.emplace_back(outer.input(shape, type_, 0, 60).text);
}

void Riders::add_to(Draft& body) const {
    const auto field = [&] { return body.variable(field_); };
    const auto watch = [&](const std::string& name, const Expr& seen) {
        body.add(assignment(name, accumulated(body.variable(name), seen)));
    };
    if (!clock_.empty()) {
        body.add(assignment(clock_, body.variable(clock_) + 1));
        body.add(assignment(field_, joined(field(), body.variable(clock_))));
    }
    if (form_.one_in(5)) add_sweep(body);
    if (!wall_.empty()) add_masked_update(body, body.variable(wall_));
    if (coins_) add_masked_update(body, body.define(*coins_));
    // A rounding error could turn a comparison of floats.
    if (wraps(type_) && form_.one_in(8)) add_masked_update(body, binary(Binary::equal, field() % 3, 1));
    if (!planes_.empty()) add_planes(body);
    const Expr positions = body.variable(positions_);
    if (!amplitudes_.empty())
        body.add(
            assignment(field_, positions, joined(selected(field(), positions), body.variable(amplitudes_))));
    if (!received_.empty()) watch(received_, selected(field(), positions));
    if (!sampled_.empty())
        watch(sampled_, selected(field(), Selection{{Pick::Kind::point, body.detail.below(shape_[0])}}));
    if (total_.empty()) return;
    Integers axes(shape_.size());
    std::iota(axes.begin(), axes.end(), 0);
    watch(total_, cast(reduced(wraps(type_) ? Reduction::sum : Reduction::max, field(), axes), type_));
}

void Riders::add_masked_update(Draft& body, const Expr& mask) const {
    const Expr field = body.variable(field_);
    const Expr moved = rolled(field, 1, form_.below(std::ssize(shape_)));
    body.add(form_.one_in(3)
                 ? assignment(field_, choice(mask, moved, field))
                 : assignment(field_, mask, joined(selected(field, mask), selected(moved, mask))));
}

void Riders::add_sweep(Draft& body) const {
    const int stride = form_.among({2, 2, 3});
    Selection target;
    Selection source;
    for (const auto extent : shape_) {
        if (extent < 2 * stride) return;
        const int start = form_.below(stride);
        target.push_back({.start = start, .count = (extent - stride) / stride, .step = stride});
        source.push_back({.start = start + form_.below(2), .count = target.back().count, .step = stride});
    }
    const Expr field = body.variable(field_);
    body.add(assignment(field_, target, joined(selected(field, target), selected(field, source))));
}

void Riders::add_planes(Draft& body) const {
    const auto planes = [&] { return body.variable(planes_); };
    const std::int64_t count = planes().shape()[short_axis_];
    const auto plane = [&](std::int64_t k) {
        Selection selection = everything(planes().shape());
        selection[short_axis_] = {Pick::Kind::point, k};
        return selection;
    };
    if (short_axis_ == 0 && form_.one_in(2))
        body.add(assignment(planes_, selected(planes(), body.variable(order_))));
    for (std::int64_t k = 0; k < count; ++k) {
        const Expr moved =
            rolled(selected(planes(), plane(k)), form_.between(-1, 1), form_.below(std::ssize(shape_)));
        body.add(assignment(planes_, plane(k),
                            k == 0   ? body.variable(field_)
                            : k == 1 ? joined(moved, selected(planes(), plane(0)))
                                     : moved));
    }
    const Expr combined =
        cast(reduced(wraps(type_) ? Reduction::sum : Reduction::max, planes(), {short_axis_}), type_);
    body.add(assignment(field_, joined(body.variable(field_), combined)));
}

}  // namespace property
