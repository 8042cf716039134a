#include "ir/graph/motion.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

/// Whether a value's own extents may move. Totals and row-major positions know nothing of bounds.
bool may_change_shape(const Value& value) {
    using enum Op;
    const Op op = value.op;
    if (op == reduce || op == iota) return is_packed(value);
    return is_elementwise(op) || is_view(op) || op == scalar || op == gather || op == materialise ||
           op == input || op == result;
}

bool takes_changing_shape(const Value& value, int k, const Value& operand) {
    using enum Op;
    const Op op = value.op;
    if (op == restride || (op == gather && k == 0)) return is_packed(operand);
    return is_elementwise(op) || op == view || op == reduce || op == materialise || op == gather ||
           (op == update && k == 1) || value.body;
}

}  // namespace

Placement placement_of(const Value& value) {
    Placement placement{.starts = value.map.start};
    for (int d = 0; d < rank_of(value.shape); ++d)
        placement.extents[d] = value.motion.extents.empty() ? value.shape[d] : value.motion.extents[d].base;
    return placement;
}

Placement advanced(Placement from, const Placement& change, std::int64_t times) {
    for (int d = 0; d < max_ndim; ++d) {
        from.starts[d] += times * change.starts[d];
        from.extents[d] += times * change.extents[d];
    }
    return from;
}

bool same_but_for_placement(const Value& a, const Value& b) {
    return a.op == b.op && a.type == b.type && a.combine == b.combine && a.axes == b.axes &&
           a.unique == b.unique && a.result == b.result && a.runs == b.runs &&
           a.shape.size() == b.shape.size() && a.map.axis == b.map.axis && a.map.step == b.map.step &&
           a.body == b.body && a.custom == b.custom && a.motion.starts == b.motion.starts &&
           std::ranges::equal(a.motion.extents, b.motion.extents, {}, &Moving::rates, &Moving::rates);
}

void set_in_motion(Value& value, int index, const Placement& change) {
    auto& [starts, extents] = value.motion;
    if (change.starts != PerAxis{}) starts.resize(max_ndim);
    for (std::size_t k = 0; k < starts.size(); ++k) starts[k][index] = change.starts[k];
    if (change.extents != PerAxis{} && extents.empty()) {
        for (const std::int64_t extent : value.shape) extents.push_back({extent});
    }
    for (std::size_t d = 0; d < extents.size(); ++d) extents[d].rates[index] = change.extents[d];
}

bool moves_with(const Value& value, int index) {
    const auto moves = [&](const Rates& rates) { return rates[index] != 0; };
    return std::ranges::any_of(value.motion.starts, moves) ||
           std::ranges::any_of(value.motion.extents, moves, &Moving::rates);
}

bool is_packed(const Value& value) {
    const std::vector<Moving>& extents = value.motion.extents;
    const auto first =
        std::ranges::find_if(extents, [](const Moving& extent) { return extent != Moving{1}; });
    return first == extents.end() ||
           std::none_of(first + 1, extents.end(), [](const Moving& extent) { return extent.rates.any(); });
}

bool can_plan_motion(const Graph& graph) {
    return std::ranges::all_of(graph.values, [&](const Value& value) {
        if (!value.motion.starts.empty() && value.op == Op::overlay) return false;
        if (!value.motion.extents.empty() && !may_change_shape(value)) return false;
        for (int k = 0; k < std::ssize(value.operands); ++k) {
            const Value& operand = graph[value.operands[k]];
            if (!operand.motion.extents.empty() && !takes_changing_shape(value, k, operand)) return false;
        }
        return true;
    });
}

}  // namespace vgpu::ir
