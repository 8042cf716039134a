#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/loops/nest.hpp"

// What the passes that rebuild a loop share.

namespace vgpu::ir {

/// Copies values of a loop's body, with all that they need, to a new body or to the graph around the loop.
class Transplant {
public:
    /// To a new body, which captures the loop's constants. Its states must be bound.
    Transplant(const Value& loop, const Graph& body, LoopBuilder& builder);
    /// To the graph, for values that do not depend on the step. The states are the initial ones.
    Transplant(const Value& loop, const Graph& body, Graph& outer);

    void bind(int id, int copy) { copies_[id] = copy; }
    int operator()(int id);

private:
    const Graph& body_;
    std::function<int(Value)> add_;
    std::vector<int> copies_;
};

/// For each value of a body, whether it is, or depends on, one that passes a test.
std::vector<bool> dependents_of(const Graph& body, const std::function<bool(int id)>& test);
/// For each value, whether some of the `wanted` need it.
std::vector<bool> needs_of(const Graph& body, const std::vector<int>& wanted);

/// Whether a value changes with the step, whatever its operands do.
bool follows_step(const Value& value, const std::vector<Series>& series);
/// The input that stands for a state.
int state_of(const Graph& body, int state);

/// The values that stand for a loop's results, if a pass has replaced it.
using Replacement = std::optional<std::vector<int>>;
/// Offers each loop of two steps or more to `replace`, which may add values to the graph so far.
Graph replace_loops(Graph graph, const std::function<Replacement(Graph& outer, Value& loop)>& replace);

/// Adds a result for each state of a loop.
std::vector<int> add_results(Graph& outer, int loop);

}  // namespace vgpu::ir
