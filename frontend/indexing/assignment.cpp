#include "frontend/indexing/assignment.hpp"

#include "frontend/array/views.hpp"
#include "frontend/indexing/masked.hpp"
#include "frontend/indexing/subscripts.hpp"
#include "frontend/ops/elementwise.hpp"
#include "runtime/record/folding.hpp"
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
    return ir::is_complex(type)    ? 4
           : ir::is_float(type)    ? 3
           : ir::is_signed(type)   ? 2
           : ir::is_unsigned(type) ? 1
                                   : 0;
}

detail::Selection selection_of(Array value, Origin&& origin) {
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

/// Replaces the selected elements with those of `fresh`, which has the region's shape or none.
void write_under_mask(Array& variable, const detail::MaskedRegion& region, const Array& fresh) {
    const Array part = region.part_of(variable);
    const Array chosen = where(region.spread_mask(), fresh, part);
    const bool is_all = Access::held(part) == Access::held(variable);
    replace_value(variable, is_all ? chosen : primitive::update(variable, chosen, region.map));
}

/// What a value is at every place of a mask's region, if that needs no count.
std::optional<Array> uncounted(const Origin& origin, const Operand& value) {
    if (!origin.region) return std::nullopt;
    const Array* const array = Access::array(value);
    return array != nullptr
               ? over_whole_region(*array, *origin.region)
               : to_array(assignment, value, type_of(*origin.variable), place_of(*origin.variable));
}

Array write(Origin origin, const Operand& value) {
    Array& variable = variable_of(origin);
    if (origin.planes) return write_planes(variable, *origin.planes, value);
    if (origin.by == By::view) return write_view(variable, std::move(origin.selector), value);
    if (const auto whole = uncounted(origin, value)) {
        const bool is_selection =
            Access::array(value) != nullptr && masked_of(*Access::array(value)) != nullptr;
        const Shape& shape = origin.region->shape;
        const int outer_axes = is_selection ? 0 : ir::rank_of(shape) - origin.region->later_axes;
        Array written = fitted(assignment, *whole, type_of(variable),
                               without_axes(shape, primitive::every_axis(outer_axes)), variable);
        write_under_mask(variable, *origin.region, written);
        return is_selection ? Access::array(value)->astype(type_of(variable)) : written;
    }
    if (origin.region) require_countable(origin.region->mask);
    const Array positions = origin.region
                                ? select_positions("index", variable, origin.region->subscripts).positions
                                : origin.selector;
    Array written = fitted(assignment, value, type_of(variable), shape_of(positions), variable);
    const auto repeats =
        origin.by == By::positions ? primitive::Repeats::last_wins : primitive::Repeats::none;
    replace_value(variable, primitive::scatter(variable, positions, written, repeats));
    return written;
}

}  // namespace

Array Array::operator()(std::span<const Subscript> subscripts) const& {
    if (const auto position = element_position(*this, subscripts)) return select_element(*this, *position);
    if (!has_arrays(subscripts)) return select_view(*this, subscripts);
    if (const auto region = masked_region(*this, subscripts)) return masked_selection(*this, region);
    if (const auto planes = pick_planes(*this, subscripts)) return stacked(*this, *planes);
    return primitive::gather(*this, select_positions("index", *this, subscripts).positions);
}

detail::Selection Array::operator()(std::span<const Subscript> subscripts) & {
    if (const auto position = element_position(*this, subscripts))
        return selection_of(
            select_element(*this, *position),
            {.variable = this, .shape = shape_of(*this), .by = By::element, .position = *position});
    if (!has_arrays(subscripts)) {
        Array region = select_view(*this, subscripts);
        Origin origin{this, shape_of(*this), By::view, {}, node_of(region).serial};
        return selection_of(std::move(region), std::move(origin));
    }
    if (const auto region = masked_region(*this, subscripts)) {
        const Array elements = masked_selection(*this, region);
        return selection_of(elements, {.variable = this,
                                       .shape = shape_of(*this),
                                       .by = By::mask,
                                       .elements = elements,
                                       .region = region});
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
        node_of(origin_.region->mask).open_loop != 0)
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
    if (origin_.by == By::element) {
        Array& variable = variable_of(origin_);
        origin_.variable = nullptr;
        return write_element(variable, origin_.position, value);
    }
    return write(std::exchange(origin_, {}), value);
}

Array frontend::write_element(Array& variable, std::int64_t position, const Operand& value) {
    Array written = fitted(assignment, value, type_of(variable), {}, variable);
    Array changed = Access::wrap(runtime::fold_write(node_of(variable), position, node_of(written)));
    if (Access::held(changed) == nullptr)
        rebind(changed, primitive::update(variable, written, map_to_element(shape_of(variable), position)));
    replace_value(variable, changed);
    return written;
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
    const Array* const array = Access::array(b);
    const auto whole =
        origin.region && array != nullptr ? over_whole_region(*array, *origin.region) : std::nullopt;
    if (!origin.region || (array != nullptr && !whole)) {
        std::move(selection) = combined(op, selection, b);
        return;
    }
    Array& variable = variable_of(origin);
    write_under_mask(variable, *origin.region,
                     combined(op, origin.region->part_of(variable), whole ? Operand(*whole) : b));
}

}  // namespace vgpu
