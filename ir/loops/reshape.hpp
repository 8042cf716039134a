#pragma once

#include "ir/base/limits.hpp"
#include "ir/loops/transplant.hpp"

// Rebuilds loops on large grids, so that their small parts do not keep the large part from fusing.

namespace vgpu::ir {

Graph reshape_loops(Graph graph, const Limits& limits);

/// A loop whose operands are values of `outer`, and its body, simplified.
struct LoopSite {
    Graph& outer;
    const Value& loop;
    const Graph& body;
    std::int64_t grid_size;        ///< The elements of its largest state that is no record of the steps.
    std::string& fallback_reason;  ///< Why the latest loop that was tried in its place would be replayed.

    /// Tries a loop of the outer graph.
    bool fuses_in_time(int id, const Limits& limits) const;
    int states() const { return loop.body->states(); }
    int next(int state) const { return body.outputs[state].value; }
    bool is_state(int id) const { return body[id].op == Op::input && body[id].slot < states(); }
    bool is_large(int id) const { return 32 * element_count(body[id].shape) > grid_size; }
    bool is_total(int id) const {
        return body[id].op == Op::reduce && body[id].shape.empty() && is_large(body[id].operands[0]);
    }
};

// Each of these adds what replaces a loop to the outer graph, and gives the values of its final states.
/// Moves a total of the states that a step starts with, such as a CFL limit, to the end of the step before.
/// The kernel that writes the states can then compute it.
Replacement carry_totals(const LoopSite& site);

/// Stacks the grids of each type, if a kernel could not bind them one by one. None unless that is fused in
/// time.
Replacement stack_grids(const LoopSite& site, const Limits& limits);

/// Turns the assignments at constant indices into choices for each cell, and moves what only takes totals and
/// samples from the grid to a second loop. The first one records those. None unless that one is fused in
/// time.
Replacement free_the_grid(const LoopSite& site, const Limits& limits);

}  // namespace vgpu::ir
