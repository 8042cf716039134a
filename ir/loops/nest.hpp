#pragma once

#include <unordered_map>

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Moves the traced body of each `iterate` into a graph of its own.
Graph nest_loops(Graph graph);

/// Builds a loop's body out of values of the graph around it: first the states, then all else.
class LoopBuilder {
public:
    explicit LoopBuilder(Graph& outer) : outer_(outer) {}

    // These return values of the body.
    int add_state(int initial);
    int add(Value value) { return body_.graph.add(std::move(value)); }
    /// A scalar, like `scalar`, that changes with each step.
    int add_series(const Value& scalar, Series series);
    /// For a body that is made from another loop's.
    void keep_series(const std::vector<Series>& series) { body_.series = series; }
    /// An outer value. What costs less to make again inside than to read, such as a view or a cast, is made
    /// there.
    int capture(int id);
    /// An outer value, as an input whatever it is.
    int capture_whole(int id) { return add_input(id, false); }

    Graph& body() { return body_.graph; }
    /// Adds the loop to the outer graph, and returns it.
    int finish(const std::vector<int>& next_states, std::int64_t steps);

private:
    int add_input(int id, bool is_state);

    Graph& outer_;
    LoopBody body_;
    std::vector<int> operands_;
    std::unordered_map<int, int> captured_;
};

}  // namespace vgpu::ir
