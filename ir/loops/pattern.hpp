#pragma once

#include <map>
#include <vector>

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// How an operand of a repeated value changes from step to step.
struct Link {
    enum class Kind : std::uint8_t {
        relative,  ///< It lies `number` values before its user.
        fixed,     ///< It is always value `number`.
        fresh,     ///< It is a new scalar or iota each time, like value `number`.
    };
    Kind kind = Kind::fixed;
    int number = 0;
};

/// Consecutive values that are `steps` repetitions of one step.
struct Pattern {
    int end() const { return start + steps * period; }

    int start = 0;
    int period = 0;
    int steps = 0;
    std::vector<std::vector<Link>> links;  ///< For each operand of each value of a step.
    /// What a step takes from earlier ones, by its negative distance from the step's start, and the value
    /// that the first step takes in its place.
    std::map<int, int> states;
};

/// Finds repetitions, in order, in time linear in the graph. Its leaves must come first.
/// Of a pattern's values, later ones and required outputs need only the final states.
std::vector<Pattern> find_patterns(const Graph& graph);

}  // namespace vgpu::ir
