#pragma once

#include <map>
#include <vector>

#include "ir/graph/motion.hpp"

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
    Placement change;  ///< Of a fresh one, in each step.
};

/// Consecutive values that are `steps` repetitions of one step.
struct Pattern {
    int at(int step, int place) const { return start + step * period + place; }
    int end() const { return at(steps, 0); }

    int start = 0;
    int period = 0;
    int steps = 0;
    std::vector<std::vector<Link>> links;  ///< For each operand of each value of a step.
    std::vector<Placement> changes;        ///< Of each value of a step, in each step.
    /// What a step takes from earlier ones, by its negative distance from the step's start, and the value
    /// that the first step takes in its place.
    std::map<int, int> states;
};

/// Whether the steps are all the same, or have slices that move and shrink at a steady rate.
enum class Slices : std::uint8_t { still, moving };

/// Where steps should begin, among the places at which their states are equally small.
enum class Ties : std::uint8_t { latest_end, earliest_start };

/// Finds repetitions, in order, in time linear in the graph. Its leaves must come first.
/// Of a pattern's values, later ones and required outputs need only the final states.
std::vector<Pattern> find_patterns(const Graph& graph, Slices slices, Ties ties = Ties::latest_end);

}  // namespace vgpu::ir
