#include "ir/graph/simplify.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>

#include "ir/graph/index.hpp"

namespace vgpu::ir {
namespace {

bool has_no_elements(const Value& value) { return element_count(value.shape) == 0; }

Bits one(DType type) {
    if (type == float32) return std::bit_cast<std::uint32_t>(1.0F);
    return type == float64 ? std::bit_cast<Bits>(1.0) : 1;
}

/// The constant that a value is because it, or what it combines, is empty.
std::optional<Bits> constant_of_nothing(const Graph& graph, const Value& value) {
    if (has_results(value.op) || value.op == Op::input) return std::nullopt;
    if (has_no_elements(value)) return 0;
    const bool combines = value.op == Op::reduce || value.op == Op::matmul || value.op == Op::gather;
    if (!(combines || is_view(value.op)) || !has_no_elements(graph[value.operands[0]])) return std::nullopt;
    // The only minimum of nothing is `all`.
    return value.combine == Op::multiply || value.combine == Op::minimum ? one(value.type) : 0;
}

void merge_views(const Graph& graph, Value& view) {
    const Value& source = graph[view.operands[0]];
    if (view.motion.any() || source.motion.any()) return;
    if (view.op == Op::view && source.op == Op::view) {
        view.map = compose(source.map, rank_of(graph[source.operands[0]].shape), view.map);
        view.operands = source.operands;
    } else if (view.op == Op::restride && is_view(source.op)) {
        if (const auto start = contiguous_start(graph, source)) {
            view.map.start[0] += *start;
            view.operands = source.operands;
        }
    }
}

/// The operand that a value merely repeats, if any.
std::optional<int> repeated_operand(const Graph& graph, const Value& value) {
    if (value.operands.empty()) return std::nullopt;
    const int first = value.operands[0];
    switch (value.op) {
        case Op::cast:
        case Op::bitcast:
            if (graph[first].type == value.type) return first;
            break;
        case Op::view:
            if (graph[first].shape == value.shape && value.map == AxisMap::identity(rank_of(value.shape)) &&
                value.motion == graph[first].motion && value.motion.starts.empty())
                return first;
            break;
        case Op::restride:
            if (graph[first].shape == value.shape && contiguous_start(graph, value) == 0) return first;
            break;
        case Op::update:
        case Op::overlay:
        case Op::scatter:
            if (has_no_elements(graph[value.operands[1]])) return first;
            break;
        case Op::result:
            if (graph[first].runs == 0) return graph[first].operands[value.result];
            break;
        default: break;
    }
    return std::nullopt;
}

/// Adds values to a graph unless it has them already.
class Sharing {
public:
    explicit Sharing(std::size_t values) : known_(values) {}

    int add(Graph& graph, Value&& value) {
        std::uint64_t hash = fingerprint(value) + static_cast<std::uint64_t>(value.slot);
        for (const int operand : value.operands) hash = hash * 1000003 + operand;
        for (auto [entry, end] = known_.equal_range(hash); entry != end; ++entry) {
            const Value& other = graph[entry->second];
            if (same_operation(value, other) && value.operands == other.operands &&
                value.slot == other.slot && value.bits == other.bits) {
                return entry->second;
            }
        }
        return known_.emplace(hash, graph.add(std::move(value)))->second;
    }

private:
    std::unordered_multimap<std::uint64_t, int> known_;
};

Graph without_dead_values(Graph graph) {
    std::vector<bool> needed(graph.values.size());
    for (const Output& output : graph.outputs) needed[output.value] = needed[output.value] || output.required;
    for (int id = graph.size() - 1; id >= 0; --id) {
        if (!needed[id]) continue;
        for (const int operand : graph[id].operands) needed[operand] = true;
    }
    std::erase_if(graph.outputs, [&](const Output& output) { return !needed[output.value]; });
    if (std::ranges::count(needed, false) == 0) return graph;
    int id = 0;
    return rewrite(std::move(graph), [&](Graph& copy, Value value) {
        return needed[id++] || value.op == Op::input ? copy.add(std::move(value)) : -1;
    });
}

}  // namespace

Graph simplify(Graph graph) {
    Sharing sharing(graph.values.size());
    return without_dead_values(rewrite(std::move(graph), [&](Graph& copy, Value value) {
        if (const auto bits = constant_of_nothing(copy, value))
            value = literal(value.shape, value.type, *bits);
        if (is_view(value.op)) merge_views(copy, value);
        if (const auto operand = repeated_operand(copy, value)) return *operand;
        return sharing.add(copy, std::move(value));
    }));
}

}  // namespace vgpu::ir
