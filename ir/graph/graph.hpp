#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/base/moving.hpp"
#include "ir/graph/operation.hpp"

namespace vgpu::ir {

struct LoopBody;

/// How a value's numbers depend on the plan's indices. Each list is empty if nothing in it moves.
struct Motion {
    bool any() const { return !starts.empty() || !extents.empty(); }
    friend bool operator==(const Motion&, const Motion&) = default;

    std::vector<Rates> starts;  ///< Of its map.
    /// Each stays from 1 to its bound in the value's `shape`. In memory the value has that shape, with unused
    /// parts.
    std::vector<Moving> extents;
};

/// A node of a `Graph`. Unlike a `Node` it holds no data, so a plan made from it serves every graph like it.
struct Value : Operation {
    Value(const Operation& operation, std::vector<int> sources = {})
        : Operation(operation), operands(std::move(sources)) {}

    std::vector<int> operands;  ///< Earlier values. A loop's are its initial states, then its captures.
    int slot = -1;  ///< Which input or scalar argument this is. A scalar without one is its `bits`.
    std::shared_ptr<const LoopBody> body;
    Motion motion;
    std::string_view name;  ///< Only in a graph that is being shown. The passes hand it on and never heed it.
};

/// A value that the caller takes away.
struct Output {
    int value = 0;
    int target = 0;        ///< The caller's name for it.
    bool required = true;  ///< Otherwise it is taken only if it has to be stored anyway.
};

/// What the passes work on: values in the order in which the program made them.
struct Graph {
    int add(Value value) {
        values.push_back(std::move(value));
        return size() - 1;
    }
    int size() const { return static_cast<int>(values.size()); }
    const Value& operator[](int id) const { return values[id]; }
    /// Names a value unless it has a name.
    void offer_name(int id, std::string_view name) {
        if (values[id].name.empty()) values[id].name = name;
    }

    std::vector<Value> values;
    std::vector<Output> outputs;
    std::vector<bool> donated;  ///< For each input, whether it may be overwritten.
    /// The scalar arguments that it was traced with, if a plan may assume that those which are equal stay so.
    std::vector<Bits> traced_scalars;
};

/// A scalar argument that changes with each step of a loop.
struct Series {
    int slot = 0;
    std::vector<int> sources;  ///< The argument with each step's value. Empty for the step number.
};

/// One step of a loop. The graph's inputs are the loop's operands, and its outputs are the next states.
struct LoopBody {
    int states() const { return static_cast<int>(graph.outputs.size()); }

    Graph graph;
    std::vector<Series> series;
    /// Why even a rearranged loop could not be fused in time, if that was tried.
    std::string fallback_reason;
};

/// Copies a graph through `translate(copy, value)`, which gets each value with its operands already
/// translated, and returns the value of the copy that stands for it.
template <class Translate>
Graph rewrite(Graph graph, Translate translate) {
    Graph copy{.outputs = std::move(graph.outputs), .donated = std::move(graph.donated)};
    copy.values.reserve(graph.values.size());
    std::vector<int> ids;
    ids.reserve(graph.values.size());
    for (Value& value : graph.values) {
        for (int& operand : value.operands) operand = ids[operand];
        const std::string_view name = value.name;
        ids.push_back(translate(copy, std::move(value)));
        if (ids.back() >= 0) copy.offer_name(ids.back(), name);
    }
    for (Output& output : copy.outputs) output.value = ids[output.value];
    return copy;
}

/// A value whose every element is `bits`.
inline Value literal(const Shape& shape, DType type, Bits bits) {
    return Operation{.op = Op::scalar, .type = type, .bits = bits, .shape = shape};
}

inline Value input(const Operation& like, int slot) {
    Value value = input_of(like.shape, like.type);
    value.slot = slot;
    return value;
}

/// A gradient's rule means nothing to the passes. They drop what it becomes: a bitcast that changes no type.
void forget_rule(Value& value);

/// For each value, the operands and required outputs that it is.
std::vector<int> count_uses(const Graph& graph);

/// A hash of what a value computes, apart from its operands and a scalar's identity.
std::uint64_t fingerprint(const Value& value);

/// Whether two values compute the same thing from the same operands, given that their scalars are equal.
bool same_operation(const Value& a, const Value& b);

}  // namespace vgpu::ir
