#include "ir/graph/index.hpp"

#include <algorithm>
#include <numeric>

#include "ir/base/errors.hpp"

namespace vgpu::ir {
namespace {

Rates drift_of(const std::vector<Rates>& drift, int k) { return drift.empty() ? Rates() : drift[k]; }

/// The sum of weights[k] * coordinate k.
Affine weigh(const Index& index, int rank, const PerAxis& weights) {
    const AxisMap& coordinates = index.coordinates;
    Affine sum;
    for (int k = 0; k < rank; ++k) {
        sum.offset += weights[k] * coordinates.start[k];
        if (!index.drift.empty()) sum.rates.add(index.drift[k], weights[k]);
        if (coordinates.step[k] != 0) sum.strides[coordinates.axis[k]] += weights[k] * coordinates.step[k];
    }
    return sum;
}

/// The position in its source of each element of a view or restride that stands still.
Affine source_position(const Graph& graph, const Value& view) {
    if (view.op == Op::restride) return {view.map.start[0], view.map.step};
    return address_of({view.map}, graph[view.operands[0]].shape);
}

Index index_behind_view(const Graph& graph, const Value& view, const Index& index) {
    if (index.position) {
        const auto start = contiguous_start(graph, view);
        ensure(start.has_value(), "a reshape was fused with a view that it cannot see through");
        Affine position = *index.position;
        position.offset += start.value_or(0);
        return {.position = position};
    }
    if (view.op == Op::restride) {
        Affine position = weigh(index, rank_of(view.shape), view.map.step);
        position.offset += view.map.start[0];
        position.rates.add(drift_of(view.motion.starts, 0));
        return {.position = position};
    }
    const int rank = rank_of(graph[view.operands[0]].shape);
    Index behind{.coordinates = compose(view.map, rank, index.coordinates), .drift = view.motion.starts};
    if (!index.drift.empty()) behind.drift.resize(max_ndim);
    for (int k = 0; k < rank && !index.drift.empty(); ++k)
        behind.drift[k].add(index.drift[view.map.axis[k]], view.map.step[k]);
    return behind;
}

Index index_in_region(const Value& update, const Index& index) {
    Index inner;
    for (int k = 0; k < rank_of(update.shape); ++k) {
        if (update.map.step[k] == 0) continue;
        const auto axis = static_cast<std::uint8_t>(update.map.axis[k]);
        inner.coordinates.axis[axis] = index.coordinates.axis[k];
        inner.coordinates.step[axis] = index.coordinates.step[k];
        inner.coordinates.start[axis] = index.coordinates.start[k] - update.map.start[k];
    }
    return inner;
}

/// The least i with step * i >= bound, for a positive step.
std::int64_t first_reaching(std::int64_t bound, std::int64_t step) {
    return bound > 0 ? ceil_div(bound, step) : bound / step;
}

/// The least and the greatest value that coordinate k takes.
std::pair<std::int64_t, std::int64_t> span_of(const AxisMap& map, int k, const Shape& domain) {
    const std::int64_t last = map.start[k] + (map.step[k] == 0 ? 0 : map.step[k] * (domain[map.axis[k]] - 1));
    return {std::min(map.start[k], last), std::max(map.start[k], last)};
}

}  // namespace

AxisMap compose(const AxisMap& inner, int rank, const AxisMap& outer) {
    AxisMap map;
    for (int k = 0; k < rank; ++k) {
        map.start[k] = inner.start[k];
        if (inner.step[k] == 0) continue;
        const auto middle = static_cast<std::uint8_t>(inner.axis[k]);
        map.start[k] += inner.step[k] * outer.start[middle];
        map.step[k] = inner.step[k] * outer.step[middle];
        if (map.step[k] != 0) map.axis[k] = outer.axis[middle];
    }
    return map;
}

Affine address_of(const Index& index, const Shape& shape) {
    return index.position ? *index.position : weigh(index, rank_of(shape), dense_strides(shape));
}

Index operand_index(const Graph& graph, const Value& value, int k, const Index& index) {
    if (graph[value.operands[k]].shape.empty()) return {};
    if (is_view(value.op)) return index_behind_view(graph, value, index);
    if (is_update(value.op) && k == 1) return index_in_region(value, index);
    return index;
}

Box region_of(const Graph& graph, const Value& update, const Index& index, const Shape& domain) {
    const Shape& region = graph[update.operands[1]].shape;
    Box box = whole_box(domain);
    bool missed = false;
    for (int k = 0; k < rank_of(update.shape); ++k) {
        // The region is low <= step * i < high along this axis.
        const std::int64_t step = index.coordinates.step[k];
        const std::int64_t low = update.map.start[k] - index.coordinates.start[k];
        const std::int64_t high = low + (update.map.step[k] == 0 ? 1 : region[update.map.axis[k]]);
        if (step == 0) {
            missed |= low > 0 || high <= 0;
            continue;
        }
        const auto axis = static_cast<std::uint8_t>(index.coordinates.axis[k]);
        box.low[axis] = std::max(box.low[axis], first_reaching(step > 0 ? low : 1 - high, std::abs(step)));
        box.high[axis] = std::min(box.high[axis], first_reaching(step > 0 ? high : 1 - low, std::abs(step)));
    }
    if (missed) box.high[0] = -1;
    return box;
}

std::optional<std::int64_t> contiguous_start(const Graph& graph, const Value& view) {
    if (view.motion.any()) return std::nullopt;
    const Affine position = source_position(graph, view);
    if (!same_address(position, {position.offset, dense_strides(view.shape)}, view.shape))
        return std::nullopt;
    return position.offset;
}

bool is_reshape(const Graph& graph, const Value& value) {
    return is_view(value.op) && contiguous_start(graph, value) == 0 &&
           element_count(value.shape) == element_count(graph[value.operands[0]].shape);
}

int behind_reshape(const Graph& graph, int id) {
    while (is_reshape(graph, graph[id])) id = graph[id].operands[0];
    return id;
}

bool same_address(const Affine& a, const Affine& b, const Shape& domain) {
    for (int d = 0; d < rank_of(domain); ++d) {
        if (domain[d] > 1 && a.strides[d] != b.strides[d]) return false;
    }
    return a.offset == b.offset && a.rates == b.rates;
}

bool are_disjoint(const Index& first, const Index& second, int rank, const Shape& domain) {
    const AxisMap& a = first.coordinates;
    const AxisMap& b = second.coordinates;
    for (int k = 0; k < rank; ++k) {
        if (drift_of(first.drift, k) != drift_of(second.drift, k)) continue;
        const auto [a_first, a_last] = span_of(a, k, domain);
        const auto [b_first, b_last] = span_of(b, k, domain);
        if (a_last < b_first || b_last < a_first) return true;
        const std::int64_t period = std::gcd(a.step[k], b.step[k]);
        if (period > 1 && (a.start[k] - b.start[k]) % period != 0) return true;
    }
    return false;
}

}  // namespace vgpu::ir
