#include "ir/loops/roll.hpp"

#include <algorithm>

#include "ir/loops/nest.hpp"
#include "ir/loops/pattern.hpp"

namespace vgpu::ir {
namespace {

/// Copies values into a new graph, in any order that puts operands first.
class Copier {
public:
    explicit Copier(const Graph& graph)
        : graph_(graph), copy_{.donated = graph.donated}, ids_(graph.values.size(), -1) {
        for (const Value& value : graph.values)
            free_slot_ = std::max(free_slot_, value.op == Op::scalar ? value.slot + 1 : 0);
    }

    void copy(int id) {
        Value value = graph_[id];
        for (int& operand : value.operands) operand = ids_[operand];
        ids_[id] = copy_.add(std::move(value));
    }

    void roll(const Pattern& pattern) {
        LoopBuilder builder(copy_);
        std::map<int, int> inner;  // By distance from the step's start.
        for (const auto& [position, initial] : pattern.states)
            inner[position] = builder.add_state(ids_[initial]);
        for (int place = 0; place < pattern.period; ++place) {
            Value value = graph_[pattern.start + place];
            for (int k = 0; k < std::ssize(value.operands); ++k) {
                const auto [kind, number] = pattern.links[place][k];
                if (kind == Link::Kind::relative) {
                    value.operands[k] = inner.at(place - number);
                } else if (kind == Link::Kind::fresh && graph_[number].op == Op::scalar) {
                    value.operands[k] = builder.add_series(graph_[number], series_of(pattern, place, k));
                } else {
                    value.operands[k] = builder.capture(ids_[number]);
                }
            }
            inner[place] = builder.add(std::move(value));
        }

        std::vector<int> next;
        for (const auto& [position, initial] : pattern.states)
            next.push_back(inner.at(position + pattern.period));
        const int loop = builder.finish(next, pattern.steps);
        std::int64_t state = 0;
        for (const auto& [position, initial] : pattern.states) {
            ids_[pattern.end() + position] = copy_.add({result_of(graph_[initial], state++), {loop}});
            copy_.offer_name(copy_.size() - 1, graph_[pattern.end() + position].name);
        }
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
    Series series_of(const Pattern& pattern, int place, int k) {
        Series series{.slot = free_slot_++};
        for (int id = pattern.start + place; id < pattern.end(); id += pattern.period)
            series.sources.push_back(graph_[graph_[id].operands[k]].slot);
        return series;
    }

    const Graph& graph_;
    Graph copy_;
    std::vector<int> ids_;
    int free_slot_ = 0;
};

Graph with_leaves_first(const Graph& graph) {
    Copier copier(graph);
    for (const bool leaves : {true, false}) {
        for (int id = 0; id < graph.size(); ++id) {
            if (graph[id].operands.empty() == leaves) copier.copy(id);
        }
    }
    return std::move(copier).finish();
}

}  // namespace

Graph roll_loops(const Graph& graph) {
    Graph sorted = with_leaves_first(graph);
    const std::vector<Pattern> patterns = find_patterns(sorted);
    if (patterns.empty()) return sorted;

    Copier copier(sorted);
    int id = 0;
    for (const Pattern& pattern : patterns) {
        while (id < pattern.start) copier.copy(id++);
        copier.roll(pattern);
        id = pattern.end();
    }
    while (id < sorted.size()) copier.copy(id++);
    return std::move(copier).finish();
}

}  // namespace vgpu::ir
