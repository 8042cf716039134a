#include "frontend/indexing/assignment.hpp"

#include "frontend/array/views.hpp"
#include "frontend/indexing/masked.hpp"
#include "frontend/indexing/subscripts.hpp"
#include "frontend/ops/elementwise.hpp"
#include "runtime/record/record.hpp"
#include "vgpu/manipulation.hpp"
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

/// What to write where a mask selects, if their number does not matter: one value for all, or a whole array.
std::optional<Operand> uncounted(const Origin& origin, const Operand& value) {
    if (origin.by != By::mask) return std::nullopt;
    const int rank = ir::rank_of(origin.shape);
    if (const Array* whole = whole_under(value, origin.selector, rank)) return *whole;
    return suits_any_count(value, origin.selector, rank) ? std::optional(value) : std::nullopt;
}

/// The part of a variable that one element of a mask selects.
Shape masked_shape(const Origin& origin) {
    return without_axes(origin.shape, primitive::every_axis(origin.selector.ndim()));
}

Array mask_over_variable(const Origin& origin) {
    return spread(origin.selector, origin.shape, primitive::every_axis(origin.selector.ndim()));
}

/// Counting a mask waits for the device, which `u(mask) = 0` has no need of.
Array uncounted_selection(const Array& a, const Array& mask) {
    check_same_device("index", a, mask);
    check_mask("index", mask, shape_of(a), 0);
    if (node_of(mask).open_loop != 0) return masked_selection(a, mask);
    return deferred(type_of(a), [a, mask] { return a(mask); });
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

void replace_value(Array& variable, const Array& value) {
    const bool is_first_write = Access::is_untouched_copy(variable);
    variable = value;
    if (is_first_write && last_selected.variable == &variable)
        last_selected.first_write = runtime::activity();
}

Array write_view(Array& variable, Array region, const Operand& value) {
    const ir::Operation& view = node_of(region).operation;
    const ir::AxisMap map = view.map;
    Array written = fitted(assignment, value, type_of(variable), view.shape, variable);
    rebind(region, {});  // A reader of the old value would keep it from being overwritten in place.
    const bool is_whole =
        shape_of(written) == shape_of(variable) && map == ir::AxisMap::identity(variable.ndim());
    replace_value(variable, is_whole ? written : primitive::update(variable, written, map));
    return written;
}

Array stacked(const Array& a, const detail::PickedPlanes& planes) {
    std::vector<Array> views;
    for (const ir::AxisMap& map : planes.maps) views.push_back(primitive::view(a, planes.shape, map));
    return stack(views, planes.axis);
}

Array write_planes(Array& variable, const detail::PickedPlanes& planes, const Operand& value) {
    std::vector<std::int64_t> extents(planes.shape.begin(), planes.shape.end());
    extents.insert(extents.begin() + planes.axis, std::ssize(planes.maps));
    Array written = fitted(assignment, value, type_of(variable), Shape(extents), variable);
    std::vector<Subscript> one_plane(planes.axis + 1, slice());
    Array next = variable;
    for (std::int64_t k = 0; k < std::ssize(planes.maps); ++k) {
        one_plane.back() = k;
        rebind(next, primitive::update(next, select_view(written, one_plane), planes.maps[k]));
    }
    replace_value(variable, next);
    return written;
}

Array write(Origin origin, const Operand& value) {
    Array& variable = variable_of(origin);
    if (origin.planes) return write_planes(variable, *origin.planes, value);
    if (origin.by == By::view) return write_view(variable, std::move(origin.selector), value);
    if (const auto source = uncounted(origin, value)) {
        const bool is_whole = Access::array(*source) != Access::array(value);
        const Array written = fitted(assignment, *source, type_of(variable),
                                     is_whole ? origin.shape : masked_shape(origin), variable);
        replace_value(variable, where(mask_over_variable(origin), written, variable));
        return is_whole ? masked_selection(written, origin.selector) : written;
    }
    if (origin.by == By::mask && node_of(origin.selector).open_loop != 0) fail_on_unknown_count();
    const Array positions =
        origin.by == By::mask ? masked_positions(variable, origin.selector) : origin.selector;
    Array written = fitted(assignment, value, type_of(variable), shape_of(positions), variable);
    const auto repeats =
        origin.by == By::positions ? primitive::Repeats::last_wins : primitive::Repeats::none;
    replace_value(variable, primitive::scatter(variable, positions, written, repeats));
    return written;
}

}  // namespace

Array Array::operator()(std::span<const Subscript> subscripts) const& {
    if (!has_arrays(subscripts)) return select_view(*this, subscripts);
    if (is_one_mask(subscripts) && node_of(Access::array(subscripts[0])).open_loop != 0)
        return uncounted_selection(*this, Access::array(subscripts[0]));
    if (const auto planes = pick_planes(*this, subscripts)) return stacked(*this, *planes);
    return primitive::gather(*this, select_positions("index", *this, subscripts).positions);
}

detail::Selection Array::operator()(std::span<const Subscript> subscripts) & {
    if (!has_arrays(subscripts)) {
        Array region = select_view(*this, subscripts);
        Origin origin{this, shape_of(*this), By::view, {}, node_of(region).serial};
        return selection_of(std::move(region), std::move(origin));
    }
    if (is_one_mask(subscripts)) {
        const Array& mask = Access::array(subscripts[0]);
        const Array elements = uncounted_selection(*this, mask);
        return selection_of(elements, {this, shape_of(*this), By::mask, mask, 0, elements});
    }
    if (auto picked = pick_planes(*this, subscripts)) {
        const auto planes = std::make_shared<const detail::PickedPlanes>(std::move(*picked));
        return selection_of(
            stacked(*this, *planes),
            {.variable = this, .shape = shape_of(*this), .by = By::positions, .planes = planes});
    }
    const auto [positions, distinct] = select_positions("index", *this, subscripts);
    return selection_of(
        primitive::gather(*this, positions),
        {this, shape_of(*this), distinct ? By::distinct_positions : By::positions, positions});
}

// Until they are counted, the elements hold the whole array, and the runtime cannot see that it is retained.
void detail::Selection::count_if_kept() noexcept {
    const ir::Node* elements = Access::held(origin_.elements);
    const int own_references = Access::held(*this) == elements ? 2 : 1;
    if (elements == nullptr || elements->references == own_references ||
        masked_of(origin_.elements) != nullptr)
        return;
    try {
        node_of(origin_.elements);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): their first use throws it again.
    }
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
    const auto operand = uncounted(origin, b);
    if (!operand) {
        std::move(selection) = combined(op, selection, b);
        return;
    }
    Array& variable = variable_of(origin);
    replace_value(variable, where(mask_over_variable(origin), combined(op, variable, *operand), variable));
}

}  // namespace vgpu
