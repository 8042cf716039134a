#include "frontend/assignment.hpp"

#include "frontend/elementwise.hpp"
#include "frontend/subscripts.hpp"
#include "frontend/views.hpp"
#include "vgpu/math.hpp"

namespace vgpu {

using namespace frontend;

namespace {

using Origin = Access::Origin;
using By = Origin::By;

constexpr Name assignment = "assignment";

/// NumPy's order for casts of the "same kind".
int generality(DType type) {
    return ir::is_float(type) ? 3 : ir::is_signed(type) ? 2 : ir::is_unsigned(type) ? 1 : 0;
}

bool is_one_mask(std::span<const Subscript> subscripts) {
    return subscripts.size() == 1 && has_arrays(subscripts) && type_of(Access::array(subscripts[0])) == bool_;
}

Array masked_positions(const Array& a, const Array& mask) {
    return select_positions("index", a, std::array{Subscript(mask)}).positions;
}

/// Whether a value is the same for each place that a mask selects, so that their number does not matter.
bool suits_any_count(const Origin& origin, const Operand& value) {
    const Array* array = Access::array(value);
    return origin.by == By::mask && (array == nullptr || array->size() == 1 ||
                                     array->ndim() + origin.selector.ndim() <= ir::rank_of(origin.shape));
}

/// The part of a variable that one element of a mask selects.
Shape masked_shape(const Origin& origin) {
    return without_axes(origin.shape, primitive::every_axis(origin.selector.ndim()));
}

Array mask_over_variable(const Origin& origin) {
    return spread(origin.selector, origin.shape, primitive::every_axis(origin.selector.ndim()));
}

detail::Selection selection_of(Array value, Origin origin) {
    last_selected = {origin.variable};
    return Access::selection(std::move(value), std::move(origin));
}

Array& variable_of(const Origin& origin) {
    if (last_selected.variable == origin.variable && last_selected.has_ended)
        fail("assignment: the array that this was selected from no longer exists");
    if (shape_of(*origin.variable) != origin.shape) {
        fail("assignment: the array's shape changed from {} to {} after it was indexed",
             to_string(origin.shape), to_string(shape_of(*origin.variable)));
    }
    return *origin.variable;
}

Array write_view(Array& variable, Array region, const Operand& value) {
    const ir::Operation& view = node_of(region).operation;
    const ir::AxisMap map = view.map;
    Array written = fitted(assignment, value, type_of(variable), view.shape, variable);
    rebind(region, {});  // A reader of the old value would keep it from being overwritten in place.
    const bool is_whole =
        shape_of(written) == shape_of(variable) && map == ir::AxisMap::identity(variable.ndim());
    variable = is_whole ? written : primitive::update(variable, written, map);
    return written;
}

Array write(Origin origin, const Operand& value) {
    Array& variable = variable_of(origin);
    if (origin.by == By::view) return write_view(variable, std::move(origin.selector), value);
    if (suits_any_count(origin, value)) {
        Array written = fitted(assignment, value, type_of(variable), masked_shape(origin), variable);
        variable = where(mask_over_variable(origin), written, variable);
        return written;
    }
    const Array positions =
        origin.by == By::mask ? masked_positions(variable, origin.selector) : origin.selector;
    Array written = fitted(assignment, value, type_of(variable), shape_of(positions), variable);
    const auto repeats =
        origin.by == By::positions ? primitive::Repeats::last_wins : primitive::Repeats::none;
    variable = primitive::scatter(variable, positions, written, repeats);
    return written;
}

}  // namespace

Array Array::operator()(std::span<const Subscript> subscripts) const& {
    if (!has_arrays(subscripts)) return select_view(*this, subscripts);
    return primitive::gather(*this, select_positions("index", *this, subscripts).positions);
}

detail::Selection Array::operator()(std::span<const Subscript> subscripts) & {
    if (!has_arrays(subscripts)) {
        Array region = select_view(*this, subscripts);
        Origin origin{this, shape_of(*this), By::view, {}, node_of(region).serial};
        return selection_of(std::move(region), std::move(origin));
    }
    if (is_one_mask(subscripts)) {
        // Counting a mask waits for the device, which `u(mask) = 0` has no need of.
        const Array& mask = Access::array(subscripts[0]);
        check_same_device("index", *this, mask);
        check_mask("index", mask, shape_of(*this), 0);
        return selection_of(deferred([a = *this, mask] { return a(mask); }),
                            {this, shape_of(*this), By::mask, mask});
    }
    const auto [positions, distinct] = select_positions("index", *this, subscripts);
    return selection_of(
        primitive::gather(*this, positions),
        {this, shape_of(*this), distinct ? By::distinct_positions : By::positions, positions});
}

detail::Selection& detail::Selection::operator=(const Array& value) & noexcept {
    Array::operator=(value);
    origin_ = {};
    return *this;
}

detail::Selection& detail::Selection::operator=(const Selection& value) & noexcept {
    return *this = static_cast<const Array&>(value);
}

Array detail::Selection::operator=(const Operand& value) && {  // NOLINT(misc-unconventional-assign-operator)
    if (origin_.variable == nullptr || (origin_.by == By::view && node_of(*this).serial != origin_.serial)) {
        fail("assignment: this is a copy of a selection, so writing to it would change no array");
    }
    if (origin_.by == By::view) rebind(origin_.selector, *this);
    if (Access::array(value) != this) rebind(*this, {});
    return write(std::exchange(origin_, {}), value);
}

Array frontend::combined(Op op, const Array& a, const Operand& b) {
    const Name symbol = ir::info(op).symbol;
    const Array result = apply(op, {a, b});
    if (shape_of(result) != shape_of(a)) {
        fail("{}=: the result's shape {} is not the target's shape {}", symbol, to_string(shape_of(result)),
             to_string(shape_of(a)));
    }
    if (generality(type_of(result)) > generality(type_of(a))) {
        fail("{}=: cannot put a result of type {} into an array of type {}: use astype", symbol,
             to_string(type_of(result)), to_string(type_of(a)));
    }
    return result.astype(type_of(a));
}

void frontend::combine_into(detail::Selection& selection, Op op, const Operand& b) {
    const Origin& origin = Access::origin(selection);
    if (origin.variable == nullptr || !suits_any_count(origin, b)) {
        std::move(selection) = combined(op, selection, b);
        return;
    }
    Array& variable = variable_of(origin);
    variable = where(mask_over_variable(origin), combined(op, variable, b), variable);
}

}  // namespace vgpu
