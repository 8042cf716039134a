#include "ir/plan/progression.hpp"

#include <algorithm>
#include <numeric>

namespace vgpu::ir {
namespace {

constexpr int first_index = step_index + 1;
constexpr std::size_t numbers_per_value = 2 * std::size_t{max_ndim};
constexpr std::int64_t least_room = 64;
/// A result may have this much memory, however small it is.
constexpr std::int64_t spare_bytes = 64 << 10;
/// A kernel whose domain changes takes no vectors, which costs more than planning does from this size on.
constexpr std::int64_t most_changing_elements = 1 << 22;

bool is_zero(std::int64_t number) { return number == 0; }

/// Whether the extents that move are those of slices of a larger array, rather than of whole arrays.
bool only_slices_change(const Graph& graph) {
    std::int64_t largest_fixed = 0;
    std::int64_t largest_changing = -1;
    for (const Value& value : graph.values) {
        const bool changes = !value.motion.extents.empty();
        if (changes && element_count(value.shape) >= most_changing_elements) return false;
        if (changes && (value.op == Op::result || (value.op == Op::input && !is_packed(value)))) return false;
        if (changes && value.op == Op::input)
            largest_changing = std::max(largest_changing, element_count(value.shape));
        if (has_map(value.op) && value.motion.any() && graph[value.operands[0]].motion.extents.empty())
            largest_fixed = std::max(largest_fixed, element_count(graph[value.operands[0]].shape));
    }
    return largest_fixed > std::max<std::int64_t>(largest_changing, 1);
}

}  // namespace

Outline::Outline(const Graph& graph) {
    Key key;
    key.add(graph.size(), graph.outputs.size());
    for (const Value& value : graph.values) {
        key.add(value.op, value.type, value.combine, value.axes, value.unique, value.result, value.runs,
                value.slot, value.shape.size(), value.operands.size(),
                reinterpret_cast<std::intptr_t>(value.custom.get()));
        for (const int operand : value.operands) key.add(operand);
        for (int k = 0; k < max_ndim && has_map(value.op); ++k) key.add(value.map.axis[k], value.map.step[k]);
        const auto [starts, extents] = placement_of(value);
        numbers.insert(numbers.end(), starts.begin(), starts.end());
        numbers.insert(numbers.end(), extents.begin(), extents.end());
    }
    for (const auto& [value, target, required] : graph.outputs) key.add(value, target, required);
    for (const bool donated : graph.donated) key.add(donated);
    structure = key.hash();
}

std::vector<std::int64_t> Progression::offset_of(const Outline& outline) const {
    std::vector<std::int64_t> offset(origin_.size());
    std::ranges::transform(outline.numbers, origin_, offset.begin(), std::minus());
    return offset;
}

std::optional<Indices> Progression::locate(const Outline& outline) const {
    std::vector<std::int64_t> rest = offset_of(outline);
    Indices indices{};
    for (int k = 0; k < directions(); ++k) {
        const auto& [change, pivot] = directions_[k];
        const std::int64_t index = indices[first_index + k] = rest[pivot] / change[pivot];
        for (std::size_t n = 0; n < rest.size(); ++n) rest[n] -= index * change[n];
    }
    return std::ranges::all_of(rest, is_zero) ? std::optional(indices) : std::nullopt;
}

bool Progression::extend_to(const Outline& outline) {
    constexpr std::int64_t farthest = std::int64_t{1} << 30;  // So that no product of two overflows.
    std::vector<std::int64_t> change = offset_of(outline);
    if (first_index + directions() == index_count ||
        std::ranges::any_of(change, [](std::int64_t number) { return std::abs(number) > farthest; }))
        return false;
    for (const Direction& earlier : directions_) {
        const std::int64_t along = change[earlier.pivot];
        for (std::size_t n = 0; n < change.size(); ++n)
            change[n] = change[n] * earlier.change[earlier.pivot] - earlier.change[n] * along;
    }
    const std::int64_t unit = std::reduce(change.begin(), change.end(), std::int64_t{0},
                                          [](std::int64_t a, std::int64_t b) { return std::gcd(a, b); });
    if (unit == 0) return false;
    for (std::int64_t& number : change) number /= unit;
    const auto least = std::ranges::min_element(
        change, {}, [](std::int64_t number) { return std::pair(number == 0, std::abs(number)); });
    const auto pivot = static_cast<std::size_t>(least - change.begin());
    directions_.push_back({std::move(change), pivot});
    return true;
}

std::optional<Graph> Progression::generalise(Graph graph, const Outline& outline, bool may_grow) {
    origin_ = outline.numbers;
    for (std::size_t id = 0; id < graph.values.size(); ++id) {
        Value& value = graph.values[id];
        for (int k = 0; k < directions(); ++k) {
            Placement change;
            const std::int64_t* const numbers = &directions_[k].change[id * numbers_per_value];
            std::copy_n(numbers, max_ndim, change.starts.begin());
            std::copy_n(numbers + max_ndim, max_ndim, change.extents.begin());
            set_in_motion(value, first_index + k, change);
        }
        for (int d = 0; d < std::ssize(value.motion.extents); ++d) {
            const auto& [base, rates] = value.motion.extents[d];
            if (rates.any() && (may_grow || std::ranges::max(rates) > 0))
                value.shape[d] = std::max(2 * base, least_room);
        }
    }
    std::erase_if(graph.outputs,
                  [&](const Output& output) { return !output.required && !is_packed(graph[output.value]); });
    const bool can_deliver = std::ranges::all_of(
        graph.outputs, [&](const Output& output) { return is_packed(graph[output.value]); });
    return can_deliver && only_slices_change(graph) && can_plan_motion(graph)
               ? std::optional(std::move(graph))
               : std::nullopt;
}

bool covers(const Graph& graph, const Indices& indices) {
    const auto fits = [&](const Value& value) {
        for (int d = 0; d < std::ssize(value.motion.extents); ++d) {
            const Moving& extent = value.motion.extents[d];
            if (extent.rates.any() && (extent.at(indices) < 1 || extent.at(indices) > value.shape[d]))
                return false;
        }
        return true;
    };
    const auto is_frugal = [&](const Output& output) {
        const Value& value = graph[output.value];
        std::int64_t elements = 1;
        for (const Moving& extent : value.motion.extents) elements *= extent.at(indices);
        return value.motion.extents.empty() || byte_count(value) <= spare_bytes ||
               4 * elements >= element_count(value.shape);
    };
    return std::ranges::all_of(graph.values, fits) && std::ranges::all_of(graph.outputs, is_frugal);
}

}  // namespace vgpu::ir
