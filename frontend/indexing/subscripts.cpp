#include "frontend/indexing/subscripts.hpp"

#include <algorithm>
#include <set>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/indexing/indices.hpp"
#include "frontend/indexing/sliding.hpp"
#include "ir/grids/footing.hpp"
#include "runtime/record/folding.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu::frontend {
namespace {

using Kind = Access::SubscriptKind;

struct Run {
    std::int64_t start;
    std::int64_t count;
    std::int64_t step;
};

Run resolve(Name name, const slice& range, std::int64_t extent) {
    if (range.step == 0) fail("{}: the step of a slice cannot be 0", name);
    const std::int64_t step = std::clamp(range.step.value_or(1), -extent - 1, extent + 1);
    const std::int64_t first = step > 0 ? 0 : -1;
    const std::int64_t last = first + extent;
    const auto place = [&](std::optional<std::int64_t> bound, std::int64_t otherwise) {
        return bound ? std::clamp(*bound + (*bound < 0 ? extent : 0), first, last) : otherwise;
    };
    const std::int64_t start = place(range.start, step > 0 ? first : last);
    const std::int64_t stop = place(range.stop, step > 0 ? last : first);
    const std::int64_t span = step > 0 ? stop - start : start - stop;
    if (span <= 0) return {0, 0, 1};
    const std::int64_t count = step == 1 ? span : ir::ceil_div(span, std::abs(step));
    return {start, count, count == 1 ? 1 : step};
}

bool is_array(const Subscript& subscript) { return Access::kind(subscript) == Kind::array; }

/// The number of the array's axes that a subscript uses up.
int axes_taken(const Subscript& subscript) {
    const Kind kind = Access::kind(subscript);
    if (kind == Kind::array && type_of(Access::array(subscript)) == bool_)
        return Access::array(subscript).ndim();
    return kind == Kind::new_axis || kind == Kind::other_axes ? 0 : 1;
}

/// Applies subscripts in order. `on_point(subscript, axis, rank)` hears of each integer and array, with the
/// axis that it indexes and the rank of the region so far.
template <class OnPoint>
Region walk(Name name, const Shape& source, std::span<const Subscript> subscripts, OnPoint on_point) {
    int spare = ir::rank_of(source);
    int ellipses = 0;
    for (const Subscript& subscript : subscripts) {
        spare -= axes_taken(subscript);
        ellipses += Access::kind(subscript) == Kind::other_axes ? 1 : 0;
    }
    if (ellipses > 1) fail("{}: there can be only one ellipsis", name);
    if (spare < 0)
        fail("{}: {} indices are too many for the shape {}", name, ir::rank_of(source) - spare,
             to_string(source));

    Region region;
    int axis = 0;
    const auto add_axis = [&](std::int64_t extent) {
        check_rank(name, region.shape.size() + 1);
        region.shape.push_back(extent);
    };
    const auto take = [&](const Run& run) {
        region.map.axis[axis] = static_cast<std::int8_t>(region.shape.size());
        region.map.start[axis] = run.start;
        region.map.step[axis++] = run.step;
        add_axis(run.count);
    };
    const auto take_spare_axes = [&] {
        for (; spare > 0; --spare) take({0, source[axis], 1});
    };
    for (const Subscript& subscript : subscripts) {
        switch (Access::kind(subscript)) {
            case Kind::range: take(resolve(name, Access::range(subscript), source[axis])); break;
            case Kind::new_axis: add_axis(1); break;
            case Kind::other_axes: take_spare_axes(); break;
            case Kind::position:
                region.map.start[axis] =
                    checked_index(name, Access::range(subscript).start.value_or(0), source, axis);
                [[fallthrough]];
            case Kind::array:
                on_point(subscript, axis, ir::rank_of(region.shape));
                axis += axes_taken(subscript);
                break;
        }
    }
    take_spare_axes();
    return region;
}

/// The arrays' axes stand in place of the arrays and integers if those are neighbours, and else in front.
struct ArrayAxes {
    void note(const Subscript& subscript, int rank) {
        if (previous == nullptr) first = rank;
        if (previous != nullptr && previous + 1 != &subscript) first = 0;
        previous = &subscript;
    }

    const Subscript* previous = nullptr;
    int first = 0;
};

/// The mask has the shape of the axes of `shape` that start at `axis`.
void check_mask(Name name, const Array& mask, const Shape& shape, int axis) {
    const Shape covered = only_axes(shape, static_cast<AxisSet>(primitive::every_axis(mask.ndim()) << axis));
    if (shape_of(mask) != covered) {
        fail("{}: a mask of shape {} does not match the shape {} from axis {} on", name,
             to_string(shape_of(mask)), to_string(shape), axis);
    }
}

/// What the arrays among the subscripts add to each position.
class Offsets {
public:
    Offsets(Name name, const Array& indexed) : name_(name), indexed_(indexed) {}

    void add(const Array& subscript, int axis) {
        check_same_device(name_, indexed_, subscript);
        const Shape& source = shape_of(indexed_);
        const bool is_mask = type_of(subscript) == bool_;
        if (is_mask) check_mask(name_, subscript, source, axis);
        const Array indices = is_mask ? flatnonzero(subscript).astype(index_type(indexed_.size()))
                                      : checked_indices(name_, subscript, source, axis);
        const int last_axis = is_mask ? axis + subscript.ndim() - 1 : axis;
        const bool scales = last_axis >= 0 && last_axis + 1 < ir::rank_of(source);
        const Array term = scales ? indices * ir::dense_strides(source)[last_axis] : indices;
        shape_ = broadcast_together(name_, shape_, shape_of(term));
        if (is_mask) mask_size_ = term.size();
        note_known(subscript, axis);
        rebind(sum_, terms_++ == 0 ? term : sum_ + term);
    }

    const Array& sum() const { return sum_; }
    bool distinct() const {
        return sum_.size() <= mask_size_ || std::ssize(std::set(known_.begin(), known_.end())) == sum_.size();
    }

private:
    void note_known(const Array& indices, int axis) {
        const auto range =
            indices.ndim() == 1 && type_of(indices) != bool_ ? known_range(indices) : std::nullopt;
        if (terms_ == 0 && range) known_.resize(range->elements.size());
        if (!range || range->elements.size() != known_.size()) return known_.clear();
        const Shape& source = shape_of(indexed_);
        for (std::size_t k = 0; k < known_.size(); ++k)
            known_[k] +=
                checked_index(name_, range->elements[k], source, axis) * ir::dense_strides(source)[axis];
    }

    Name name_;
    const Array& indexed_;
    Shape shape_;
    Array sum_;
    int terms_ = 0;
    std::int64_t mask_size_ = 1;
    std::vector<std::int64_t> known_;  ///< The sum's elements, if the host knows them.
};

std::optional<Array> sliding_positions(Name name, const Array& a, std::span<const Subscript> subscripts) {
    if (OpenLoop::of_this_thread().empty()) return std::nullopt;
    SlidingSlice sliding(a);
    bool slides = has_arrays(subscripts);
    const Region region =
        walk(name, shape_of(a), subscripts, [&](const Subscript& subscript, int axis, int /*rank*/) {
            slides = slides && (Access::kind(subscript) != Kind::array ||
                                sliding.add_start(Access::array(subscript), axis, 1));
        });
    return slides ? std::optional(sliding.positions(region.shape, region.map)) : std::nullopt;
}

}  // namespace

bool has_arrays(std::span<const Subscript> subscripts) { return std::ranges::any_of(subscripts, is_array); }

std::optional<std::int64_t> element_position(const Array& a, std::span<const Subscript> subscripts) {
    const auto is_position = [](const Subscript& subscript) {
        return Access::kind(subscript) == Kind::position;
    };
    if (subscripts.empty() || !std::ranges::all_of(subscripts, is_position)) return std::nullopt;
    const Shape& shape = shape_of(a);
    if (subscripts.size() != shape.size()) return std::nullopt;
    std::int64_t position = 0;
    for (int axis = 0; axis < ir::rank_of(shape); ++axis)
        position = position * shape[axis] +
                   checked_index("index", Access::range(subscripts[axis]).start.value_or(0), shape, axis);
    return position;
}

ir::AxisMap map_to_element(const Shape& shape, std::int64_t position) {
    ir::AxisMap map;
    for (int axis = ir::rank_of(shape) - 1; axis >= 0; position /= shape[axis--])
        map.start[axis] = position % shape[axis];
    return map;
}

Array select_element(const Array& a, std::int64_t position) {
    if (ir::NodeRef element = runtime::fold_element(node_of(a), position))
        return Access::wrap(std::move(element));
    return primitive::view(a, {}, map_to_element(shape_of(a), position));
}

Region select_region(const Shape& shape, std::span<const Subscript> subscripts) {
    return walk("index", shape, subscripts, [](const Subscript&, int, int) {});
}

Array select_view(const Array& a, std::span<const Subscript> subscripts) {
    const Region region = select_region(shape_of(a), subscripts);
    return primitive::view(a, region.shape, region.map);
}

std::optional<detail::PickedPlanes> pick_planes(const Array& a, std::span<const Subscript> subscripts) {
    // Outside tiles each plane costs a launch, where a gather takes one for all.
    const std::int64_t smallest_grid = OpenLoop::of_this_thread().empty() ? 1 << 16 : 1 << 10;
    if (a.size() < smallest_grid || std::ranges::count_if(subscripts, is_array) != 1) return std::nullopt;
    const Array& indices = Access::array(*std::ranges::find_if(subscripts, is_array));
    if (!ir::is_integer(type_of(indices)) || indices.ndim() != 1 || place_of(indices) != place_of(a))
        return std::nullopt;
    const auto range = known_range(indices);
    if (!range || range->elements.empty()) return std::nullopt;

    ArrayAxes picked;
    int short_axis = 0;
    const Region region =
        walk("index", shape_of(a), subscripts, [&](const Subscript& subscript, int axis, int rank) {
            picked.note(subscript, rank);
            if (is_array(subscript)) short_axis = axis;
        });
    const std::int64_t extent = shape_of(a)[short_axis];
    if (extent > ir::most_planes || a.size() < smallest_grid * extent) return std::nullopt;
    check_rank("index", region.shape.size() + 1);
    detail::PickedPlanes planes{.shape = region.shape, .axis = picked.first};
    for (const std::int64_t index : range->elements)
        planes.maps.emplace_back(region.map).start[short_axis] =
            checked_index("index", index, shape_of(a), short_axis);
    return planes;
}

std::shared_ptr<const detail::MaskedRegion> masked_region(const Array& a,
                                                          std::span<const Subscript> subscripts) {
    if (std::ranges::count_if(subscripts, is_array) != 1) return nullptr;
    const auto place = std::ranges::find_if(subscripts, is_array);
    const Array& mask = Access::array(*place);
    if (type_of(mask) != bool_) return nullptr;
    check_same_device("index", a, mask);
    ArrayAxes picked;
    int first = 0;
    walk("index", shape_of(a), subscripts, [&](const Subscript& subscript, int axis, int rank) {
        picked.note(subscript, rank);
        if (!is_array(subscript)) return;
        check_mask("index", mask, shape_of(a), axis);
        first = rank;
    });
    if (picked.first != first) return nullptr;

    std::vector<Subscript> slices(subscripts.begin(), place);
    slices.insert(slices.end(), mask.ndim(), slice());
    slices.insert(slices.end(), place + 1, subscripts.end());
    const auto [shape, map] = select_region(shape_of(a), slices);
    return std::make_shared<const detail::MaskedRegion>(detail::MaskedRegion{
        {subscripts.begin(), subscripts.end()}, mask, shape, map, ir::rank_of(shape) - first - mask.ndim()});
}

Positions select_positions(Name name, const Array& a, std::span<const Subscript> subscripts) {
    if (auto positions = sliding_positions(name, a, subscripts)) return {std::move(*positions), true};
    const Shape& source = shape_of(a);
    Offsets offsets(name, a);
    ArrayAxes axes;
    const Region region = walk(name, source, subscripts, [&](const Subscript& subscript, int axis, int rank) {
        axes.note(subscript, rank);
        if (Access::kind(subscript) == Kind::array) offsets.add(Access::array(subscript), axis);
    });
    const int first = axes.first;

    const Shape& picked = shape_of(offsets.sum());
    check_rank(name, region.shape.size() + picked.size());
    const int count = ir::rank_of(picked);
    Shape shape;
    for (int axis = 0; axis < ir::rank_of(region.shape) + count; ++axis) {
        shape.push_back(axis < first           ? region.shape[axis]
                        : axis < first + count ? picked[axis - first]
                                               : region.shape[axis - count]);
    }
    check_shape(name, shape);
    const Array spread_offsets =
        spread(offsets.sum(), shape, static_cast<AxisSet>(primitive::every_axis(count) << first));
    if (std::ranges::all_of(subscripts, is_array) && region.shape.empty()) {
        return {spread_offsets, offsets.distinct()};
    }

    const ir::PerAxis source_strides = ir::dense_strides(source);
    ir::PerAxis strides{};
    std::int64_t start = 0;
    for (int k = 0; k < ir::rank_of(source); ++k) {
        const int axis = region.map.axis[k];
        if (region.map.step[k] != 0)
            strides[axis < first ? axis : axis + count] = region.map.step[k] * source_strides[k];
        start += region.map.start[k] * source_strides[k];
    }
    const Array corners = primitive::restride(primitive::iota(source, place_of(a)), shape, strides, start);
    return {corners + spread_offsets, offsets.distinct()};
}

}  // namespace vgpu::frontend

namespace vgpu {

Array detail::MaskedRegion::part_of(const Array& a) const {
    const bool is_all = shape == frontend::shape_of(a) && map == ir::AxisMap::identity(a.ndim());
    return is_all ? a : primitive::view(a, shape, map);
}

Array detail::MaskedRegion::spread_mask() const {
    const int first = ir::rank_of(shape) - later_axes - mask.ndim();
    return frontend::spread(mask, shape,
                            static_cast<frontend::AxisSet>(primitive::every_axis(mask.ndim()) << first));
}

}  // namespace vgpu
