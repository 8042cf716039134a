#include "ir/loops/roll.hpp"

#include <algorithm>

#include "ir/loops/nest.hpp"
#include "ir/loops/pattern.hpp"

namespace vgpu::ir {
namespace {

struct Assumptions {
    std::span<const Bits> traced_scalars;
    std::vector<std::pair<int, int>> equal_scalars;
};

/// Copies values into a new graph, in any order that puts operands first.
class Copier {
public:
    explicit Copier(const Graph& graph)
        : graph_(graph), copy_{.donated = graph.donated}, ids_(graph.values.size(), -1) {
        for (const Value& value : graph.values)
            free_slot_ = std::max(free_slot_, value.op == Op::input ? 0 : value.slot + 1);
    }

    void copy(int id) {
        Value value = graph_[id];
        for (int& operand : value.operands) operand = ids_[operand];
        ids_[id] = copy_.add(std::move(value));
    }

    /// Says whether it could.
    bool roll(const Pattern& pattern, Assumptions& assumptions) {
        LoopBuilder builder(copy_);
        std::map<int, int> inner;  // By distance from the step's start.
        for (const auto& [position, initial] : pattern.states)
            inner[position] = builder.add_state(ids_[initial]);
        for (int place = 0; place < pattern.period; ++place) {
            Value value = over_all_steps(pattern, pattern.changes[place],
                                         [&](int step) { return pattern.at(step, place); });
            for (int k = 0; k < std::ssize(value.operands); ++k) {
                const auto& [kind, number, change] = pattern.links[place][k];
                if (kind == Link::Kind::fresh) {
                    value.operands[k] = add_fresh(builder, pattern, place, k, assumptions);
                } else {
                    value.operands[k] = kind == Link::Kind::relative ? inner.at(place - number)
                                                                     : builder.capture(ids_[number]);
                }
            }
            inner[place] = builder.add(std::move(value));
        }
        if (!can_plan_motion(builder.body())) return false;
        std::vector<int> next;
        for (const auto& [position, initial] : pattern.states)
            next.push_back(inner.at(position + pattern.period));
        const int loop = builder.finish(next, pattern.steps);
        int state = 0;
        for (const auto& [position, initial] : pattern.states) {
            Value result(result_of(graph_[initial], state++), {loop});
            result.motion.extents = graph_[initial].motion.extents;
            result.name = graph_[pattern.end() + position].name;
            ids_[pattern.end() + position] = copy_.add(std::move(result));
        }
        return true;
    }

    /// Outputs inside a loop were optional, and are left out.
    Graph finish() && {
        for (Output output : graph_.outputs) {
            output.value = ids_[output.value];
            if (output.value >= 0) copy_.outputs.push_back(output);
        }
        return std::move(copy_);
    }

private:
    /// One value that stands for `id_in(step)` of every step.
    Value over_all_steps(const Pattern& pattern, const Placement& change, const auto& id_in) const {
        Value value = graph_[id_in(0)];
        set_in_motion(value, step_index, change);
        const Shape& last = graph_[id_in(pattern.steps - 1)].shape;
        for (int d = 0; d < rank_of(last); ++d) value.shape[d] = std::max(value.shape[d], last[d]);
        return value;
    }

    int add_fresh(LoopBuilder& builder, const Pattern& pattern, int place, int k, Assumptions& assumptions) {
        const auto id_in = [&](int step) { return graph_[pattern.at(step, place)].operands[k]; };
        const Value formula = over_all_steps(pattern, pattern.links[place][k].change, id_in);
        if (formula.op == Op::iota) return builder.add(formula);
        Series series{.slot = free_slot_++};
        for (int step = 0; step < pattern.steps; ++step) series.sources.push_back(graph_[id_in(step)].slot);
        const std::span<const Bits> traced = assumptions.traced_scalars;
        const auto is_as_first = [&](int slot) {
            return slot >= 0 && slot < std::ssize(traced) && traced[slot] == traced[formula.slot];
        };
        if (std::ranges::all_of(series.sources, is_as_first)) {
            for (const int slot : series.sources) assumptions.equal_scalars.emplace_back(formula.slot, slot);
            return builder.add(formula);
        }
        return builder.add_series(formula, std::move(series));
    }

    const Graph& graph_;
    Graph copy_;
    std::vector<int> ids_;
    int free_slot_ = 0;
};

Graph with_leaves_first(Graph graph) {
    if (std::ranges::is_partitioned(graph.values, [](const Value& value) { return value.operands.empty(); }))
        return graph;
    Copier copier(graph);
    for (const bool leaves : {true, false}) {
        for (int id = 0; id < graph.size(); ++id) {
            if (graph[id].operands.empty() == leaves) copier.copy(id);
        }
    }
    return std::move(copier).finish();
}

Graph roll(Graph graph, Slices slices, Assumptions& assumptions) {
    const std::vector<Pattern> patterns = find_patterns(graph, slices);
    if (patterns.empty()) return graph;
    Copier copier(graph);
    int id = 0;
    for (const Pattern& pattern : patterns) {
        while (id < pattern.start) copier.copy(id++);
        if (copier.roll(pattern, assumptions)) id = pattern.end();
    }
    while (id < graph.size()) copier.copy(id++);
    return std::move(copier).finish();
}

}  // namespace

RolledGraph roll_loops(Graph graph, std::span<const Bits> traced_scalars) {
    Assumptions assumptions{traced_scalars};
    Graph rolled = roll(roll(with_leaves_first(std::move(graph)), Slices::still, assumptions), Slices::moving,
                        assumptions);
    return {std::move(rolled), std::move(assumptions.equal_scalars)};
}

std::vector<int> states_after_whole_steps(const Graph& graph) {
    if (std::ranges::any_of(graph.values, has_results, &Value::op)) return {};
    const auto has_operands = [](const Value& value) { return !value.operands.empty(); };
    for (const Slices slices : {Slices::still, Slices::moving}) {
        for (const Pattern& pattern : find_patterns(graph, slices, Ties::earliest_start)) {
            if (2 * (pattern.end() - pattern.start) < std::ranges::count_if(graph.values, has_operands))
                continue;
            std::vector<int> states;
            for (const auto& [position, initial] : pattern.states) states.push_back(pattern.end() + position);
            return states;
        }
    }
    return {};
}

}  // namespace vgpu::ir
