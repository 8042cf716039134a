// Random time loops: pointwise bodies, stencils and bodies with reductions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "draft.hpp"
#include "operations.hpp"
#include "riders.hpp"

namespace property {
namespace {

using enum DType;

/// How values stay comparable over hundreds of steps.
enum class Arithmetic : std::uint8_t {
    wrapping,     ///< Integers that overflow. One wrong element spoils all that follow from it.
    modular,      ///< Floats that hold small whole numbers.
    contracting,  ///< Weighted means of floats, in which rounding errors die away.
};

/// How a field reaches its neighbours, and what happens at the border.
enum class Reach : std::uint8_t {
    pointwise,
    fixed,      ///< The interior is assigned from slices, and the border keeps its values.
    copied,     ///< As fixed, and then slice assignments set the border.
    staggered,  ///< As fixed, with fields of different shapes.
    rolled,
    padded,
    mixed,  ///< All of those in one step, and assignments to boxes anywhere.
};

Selection box(const Integers& starts, const Integers& counts) {
    Selection selection;
    for (std::size_t k = 0; k < starts.size(); ++k)
        selection.push_back({.start = starts[k], .count = counts[k]});
    return selection;
}

Integers grown(Integers extents, std::int64_t amount) {
    for (auto& extent : extents) extent += amount;
    return extents;
}

class LoopWriter {
public:
    explicit LoopWriter(Draft& draft) : outer_(draft), form_(draft.form) {}

    void write() {
        if (arithmetic_ == Arithmetic::modular) outer_.numbers = Numbers::whole;
        if (arithmetic_ == Arithmetic::contracting) outer_.numbers = Numbers::full;
        define_fields();
        const Riders riders(outer_, fields_[0], steps_, traced_);
        body_ = outer_;
        body_.program.clear();
        add_updates();
        while (reach_ == Reach::mixed && form_.one_in(2)) add_box_assignment();
        if (stepped_ && form_.one_in(2)) add_point_source();
        riders.add_to(body_);
        fields_.insert(fields_.end(), riders.states().begin(), riders.states().end());
        outer_.defined = body_.defined;
        outer_.add(traced_ ? finish_traced() : finish_plain());
    }

private:
    DType choose_type() {
        if (arithmetic_ != Arithmetic::wrapping)
            return form_.one_in(arithmetic_ == Arithmetic::contracting ? 2 : 8) ? float64 : float32;
        return form_.among({int32, int32, int32, int32, uint32, uint32, uint8, int16});
    }

    /// The extents of the grid without its border.
    Integers choose_interior() {
        const int rank = form_.among({1, 2, 2, 3});
        const double cells =
            static_cast<double>(outer_.size_limit) / form_.among({1, 10, 10, 100, 100, 1000});
        const auto widest = static_cast<int>(std::pow(cells, 1.0 / rank)) + radius_;
        const bool quads = form_.one_in(3);
        const int border = has_border() ? 2 * radius_ : 0;
        Integers interior(rank);
        for (auto& extent : interior) {
            // The last replay has other extents, so it has another grid too.
            extent = form_.between(form_.one_in(4) ? radius_ : (widest + radius_) / 2, widest) +
                     outer_.extents[0] % 3;
            while (quads && (extent + border) % 4 != 0) ++extent;
        }
        return interior;
    }

    /// Large grids take fewer steps, as the reference is slow.
    int choose_steps() {
        const std::int64_t cells = eager::product(grown(interior_, radius_));
        const std::int64_t affordable = std::max<std::int64_t>(8 * outer_.size_limit / cells, 9);
        const int steps =
            form_.between(1, std::min<std::int64_t>(form_.among({4, 20, 70, 70, 400}), affordable));
        return steps + outer_.detail.among({0, 0, 1, 3});
    }

    bool has_border() const {
        return reach_ != Reach::pointwise && reach_ != Reach::rolled && reach_ != Reach::padded;
    }

    void define_fields() {
        for (int count = form_.among({1, 1, 2, 2, 3}); count > 0; --count) {
            Integers shape = grown(interior_, has_border() ? 2 * radius_ : 0);
            for (auto& extent : shape) extent += staggered_ ? form_.below(2) : 0;
            const Expr data = outer_.input(shape, type_);
            // A field may start as data that nothing else holds, as a pending expression or as a shared copy.
            const int start = form_.below(4);
            fields_.push_back(start < 2 ? data.text : outer_.define(start == 2 ? data + 1 : data).text);
        }
        Integers shape = grown(interior_, has_border() ? 2 * radius_ + 1 : 0);
        coefficients_.push_back(outer_.input(shape, type_, 0, 3).text);
        coefficients_.push_back(outer_.input(shape, uint8, 0, 3).text);
        coefficients_.push_back(outer_.define(reshaped(counting(eager::product(shape)), shape) % 3).text);
        // The last is broadcast along one axis.
        shape[form_.below(std::ssize(shape))] = 1;
        coefficients_.push_back(outer_.input(shape, type_, 0, 3).text);
    }

    Expr field(const std::string& name) const { return body_.variable(name); }

    /// The part of a field that a step writes.
    Selection region_of(const std::string& name) {
        const Integers shape = field(name).shape();
        if (!has_border()) return box(Integers(shape.size(), 0), shape);
        Integers starts(shape.size(), radius_);
        Integers counts = interior_;
        for (std::size_t k = 0; staggered_ && k < shape.size(); ++k) {
            counts[k] += form_.between(0, 2 * radius_);
            starts[k] = form_.between(0, shape[k] - counts[k]);
        }
        return box(starts, counts);
    }

    /// Offsets of up to the radius: along one axis, or less often along all of them.
    Integers random_offsets() {
        Integers offsets(interior_.size());
        const int axis = form_.below(std::ssize(offsets));
        const bool diagonal = form_.one_in(4);
        for (int k = 0; k < std::ssize(offsets); ++k) {
            if (diagonal || k == axis) offsets[k] = form_.among({-1, 1}) * form_.between(1, radius_);
        }
        return offsets;
    }

    /// `region` moved by `offsets`, as far as the array allows.
    static Expr window(const Expr& a, Selection region, const Integers& offsets) {
        for (int k = 0; k < a.rank(); ++k) {
            region[k].count = std::min(region[k].count, a.shape()[k]);
            region[k].start =
                std::clamp<std::int64_t>(region[k].start + offsets[k], 0, a.shape()[k] - region[k].count);
        }
        return selected(a, region);
    }

    Expr centre(const std::string& name, const Selection& region) const {
        return has_border() ? window(field(name), region, Integers(region.size())) : field(name);
    }

    /// The field as it is, or rolled, padded or flipped.
    Expr displaced(const Expr& a) {
        const int axis = form_.below(a.rank());
        switch (form_.below(8)) {
            case 0:
            case 1: return rolled(a, form_.among({-1, 1, -radius_, radius_, 7}), axis);
            case 2: return bordered(a, 1, border_, 1);
            default: return form_.one_in(24) ? flipped(a, axis) : a;
        }
    }

    Expr neighbour(const std::string& name, const Selection& region) {
        Expr a = field(name);
        if (reach_ == Reach::pointwise) return a;
        const Integers offsets = random_offsets();
        if (reach_ == Reach::mixed) a = displaced(a);
        if (has_border()) return window(a, region, offsets);
        if (reach_ == Reach::padded)
            return window(bordered(a, radius_, border_, 1), region, grown(offsets, radius_));
        for (int axis = 0; axis < a.rank(); ++axis) {
            if (offsets[axis] != 0) a = rolled(a, static_cast<int>(offsets[axis]), axis);
        }
        return a;
    }

    /// A reduction of a field that broadcasts to any region.
    Expr summary(const std::string& name, const Selection& region) {
        const Expr a = centre(name, region);
        Integers axes(a.rank());
        std::iota(axes.begin(), axes.end(), 0);
        if (form_.one_in(2)) axes = {form_.among(axes)};
        Integers kept = a.shape();
        for (const auto axis : axes) kept[axis] = 1;
        const Reduction op = arithmetic_ == Arithmetic::wrapping ? Reduction::sum : Reduction::max;
        return cast(reshaped(reduced(op, a, axes), kept), type_);
    }

    /// Makes a term nonlinear, or scales it by a coefficient array. No change magnifies a rounding error.
    Expr varied(const Expr& term, const Selection& region) {
        const bool contracting = arithmetic_ == Arithmetic::contracting;
        if (form_.one_in(6)) {
            const Expr coefficient = cast(centre(form_.among(coefficients_), region), type_);
            if (form_.one_in(3)) return choice(binary(Binary::less, coefficient, 2), term, coefficient);
            return term * (contracting ? coefficient * 0.25 : coefficient);
        }
        if (!form_.one_in(6)) return term;
        if (contracting) return unary(form_.among({Unary::sin, Unary::tanh, Unary::abs}), term);
        return arithmetic_ == Arithmetic::wrapping ? binary(Binary::bitwise_xor, term, 21)
                                                   : binary(Binary::maximum, term, 9);
    }

    Expr next_value(const std::string& name, const Selection& region) {
        const int terms = form_.between(1, reach_ == Reach::pointwise ? 3 : 6);
        Expr total = centre(name, region) * 3;
        int total_weight = 3;
        for (int k = 0; k < terms; ++k) {
            const std::string source = form_.among(fields_);
            const Expr term =
                varied(reduces_ && k == 0 ? summary(source, region) : neighbour(source, region), region);
            const int weight = form_.one_in(2) ? 1 : outer_.detail.between(2, 4);
            total = total + (weight == 1 ? term : term * weight);
            total_weight += weight;
        }
        total = stepped_ ? plus_step(total, step_scale()) : total + outer_.detail.between(1, 5);
        if (arithmetic_ == Arithmetic::wrapping) return total;
        if (arithmetic_ == Arithmetic::contracting) return total * (1 / (total_weight + 0.5));
        if (form_.one_in(2)) return total % 61;
        const Expr named = body_.define(total);
        return named - unary(Unary::floor, named * (1.0 / 64)) * 64;
    }

    double step_scale() const { return arithmetic_ == Arithmetic::contracting ? 1.0 / 128 : 1; }

    void store(const std::string& name, const Selection& region, const Expr& value) {
        if (!has_border()) return body_.add(assignment(name, value));
        const bool adds = arithmetic_ == Arithmetic::wrapping && form_.one_in(3);
        body_.add(adds ? increment(name, region, value) : assignment(name, region, value));
        if (reach_ == Reach::copied || (reach_ == Reach::mixed && form_.one_in(3))) add_border_copies(name);
    }

    void add_border_copies(const std::string& name) {
        const Integers shape = field(name).shape();
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const auto layer = [&](std::int64_t start) {
                Selection selection = box(Integers(shape.size(), 0), shape);
                selection[axis] = {radius_ == 1 ? Pick::Kind::point : Pick::Kind::range, start, radius_};
                return selection;
            };
            const auto copy = [&](std::int64_t to, std::int64_t from) {
                body_.add(assignment(name, layer(to), selected(field(name), layer(from))));
            };
            const std::int64_t last = shape[axis] - radius_;
            const int kind = form_.below(4);
            if (kind == 0) {
                body_.add(assignment(name, layer(form_.one_in(2) ? 0 : last), outer_.detail.below(9)));
            } else {
                const bool periodic = kind == 1;
                copy(0, periodic ? last - radius_ : radius_);
                copy(last, periodic ? radius_ : last - radius_);
            }
        }
    }

    void add_updates() {
        const int order = form_.below(3);
        if (order == 0 && fields_.size() == 2 && !staggered_) {
            // Leapfrog: the second field is the first, one step ago.
            const Expr previous = body_.define(field(fields_[0]));
            const Selection region = region_of(fields_[0]);
            store(fields_[0], region, next_value(fields_[0], region));
            return body_.add(assignment(fields_[1], previous));
        }
        // Either each field sees the new values of those before it, or all see the old ones.
        std::vector<std::function<void()>> deferred;
        for (const std::string& name : fields_) {
            const Selection region = region_of(name);
            const Expr value = next_value(name, region);
            if (order == 1) {
                store(name, region, value);
            } else {
                deferred.emplace_back([=, this, named = body_.define(value)] { store(name, region, named); });
            }
        }
        for (const auto& finish : deferred) finish();
    }

    /// Fills a box, or copies it from near by or from anywhere.
    void add_box_assignment() {
        const Expr a = field(form_.among(fields_));
        Selection target;
        for (const auto extent : a.shape()) {
            const std::int64_t count = form_.among<std::int64_t>({1, extent, form_.between(1, extent)});
            target.push_back({.start = outer_.detail.between(0, extent - count), .count = count});
        }
        if (form_.one_in(3)) return body_.add(assignment(a.text, target, outer_.detail.below(9)));
        body_.add(assignment(a.text, target,
                             form_.one_in(4) ? selected(a, moved(outer_, target, a.shape()))
                                             : window(a, target, random_offsets())));
    }

    void add_point_source() {
        const Expr a = field(fields_[0]);
        Selection point;
        for (const auto extent : a.shape()) point.push_back({Pick::Kind::point, outer_.detail.below(extent)});
        body_.add(assignment(a.text, point, plus_step(selected(a, point), step_scale())));
    }

    Statement finish_traced() {
        body_.drop_all_but(outer_);
        return traced_loop(steps_, body_.program, fields_, stepped_ || form_.one_in(4));
    }

    /// A plain loop may keep its temporaries, and may be watched as it runs.
    Statement finish_plain() {
        if (!form_.one_in(5)) body_.drop_all_but(outer_);
        const int period = form_.among({1, 7, 16, 50});
        const std::string watched = form_.among(fields_);
        switch (form_.below(8)) {
            case 0: body_.add(periodically(period, evaluation(fields_))); break;
            case 1: body_.add(periodically(period + 5, reading(watched))); break;
            case 2: body_.add(periodically(period, assignment("snapshot", field(watched)))); break;
            default: break;
        }
        return plain_loop(steps_, body_.program);
    }

    Draft& outer_;
    Dice& form_;
    /// The state during the first step, and the statements of the body.
    Draft body_;

    const Arithmetic arithmetic_ = static_cast<Arithmetic>(form_.among({0, 0, 1, 2}));
    const Reach reach_ = static_cast<Reach>(form_.among({0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6, 6}));
    const bool staggered_ = reach_ == Reach::staggered || (reach_ == Reach::mixed && form_.one_in(2));
    const Border border_ =
        form_.among({Border::wrap, Border::wrap, Border::constant, Border::edge, Border::reflect});
    const int radius_ = form_.among({1, 1, 1, 2, 2, 3});
    const bool traced_ = form_.one_in(2);
    const bool stepped_ = form_.one_in(3);
    const bool reduces_ = form_.one_in(6);
    const DType type_ = choose_type();
    const Integers interior_ = choose_interior();
    const int steps_ = choose_steps();
    std::vector<std::string> fields_;
    std::vector<std::string> coefficients_;
};

}  // namespace

void add_loop(Draft& draft) { LoopWriter(draft).write(); }

}  // namespace property
