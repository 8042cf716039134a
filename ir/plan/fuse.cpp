#include "ir/plan/fuse.hpp"

#include <algorithm>
#include <map>

#include "ir/graph/custom.hpp"
#include "ir/plan/tasks.hpp"

namespace vgpu::ir {
namespace {

constexpr std::size_t most_reductions = 4;

/// Otherwise a map may go through tiles, which a reduction cannot.
bool reads_along_rows(const FusedCode& code) {
    return code.domain.empty() || std::ranges::all_of(code.reads, [&](const Read& read) {
               return std::abs(read.address.strides[rank_of(code.domain) - 1]) < TiledMap::least_side;
           });
}

class Fuser {
public:
    Fuser(const Graph& graph, const Cuts& cuts, const Limits& limits, Priority priority)
        : graph_(graph),
          cuts_(cuts),
          limits_(limits),
          priority_(priority),
          group_of_(graph.values.size(), -1) {}

    TaskList run() {
        for (int id = 0; id < graph_.size(); ++id) {
            if (cuts_[id] != Cut::none && graph_[id].op != Op::input) place(id);
        }
        TaskList list(graph_);
        name_arrays(list);
        for (const Group& group : groups_) add_tasks(list, group, graph_, cuts_, limits_);
        for (const Output& output : graph_.outputs) {
            if (cuts_[output.value] != Cut::none)
                list.results.push_back({list.array_of[output.value], output.target});
        }
        return list;
    }

private:
    /// What the members of a group have in common: the reduced axes, or -1 for maps, and then the domain.
    using Key = std::vector<std::int64_t>;

    void place(int id) {
        const Value& value = graph_[id];
        if (shares_array(graph_, cuts_, id)) {
            group_of_[id] = group_of_[value.operands[0]];
            return;
        }
        if (value.op != Op::reduce && !is_mapped(graph_, cuts_, id)) {
            groups_.push_back({.members = {id}});
            group_of_[id] = last_group();
            return;
        }
        const Value& over = value.op == Op::reduce ? graph_[value.operands[0]] : value;
        const Shape& domain = over.shape;
        Key key{value.op == Op::reduce && !goes_with_maps(value) ? value.axes : -1, rank_of(domain)};
        key.insert(key.end(), domain.begin(), domain.end());
        for (const auto& [base, rates] : over.motion.extents) {
            key.push_back(base);
            key.insert(key.end(), rates.begin(), rates.end());
        }
        const auto [latest, is_first] = latest_.try_emplace(key);
        if (is_first || !try_to_join(latest->second, id)) {
            groups_.push_back({.builder = BodyBuilder(graph_, cuts_, domain)});
            add_member(groups_.back(), id);
            latest->second = last_group();
        }
        group_of_[id] = latest->second;
    }

    /// A GPU sums a whole array while it stores it, as solvers do with their norms.
    bool goes_with_maps(const Value& reduction) const { return limits_.gpu && reduction.shape.empty(); }

    std::size_t reductions_in(const Group& group) const {
        return std::ranges::count(group.members, Op::reduce, [&](int id) { return graph_[id].op; });
    }

    void add_member(Group& group, int id) const {
        const Value& value = graph_[id];
        const Index index = Index::identity(group.builder->code().domain);
        group.members.push_back(id);
        group.statements.push_back(value.op == Op::reduce ? group.builder->use(value.operands[0], index)
                                                          : group.builder->compute(id, index));
    }

    /// A group makes all its arrays at once, which may be long before the program would.
    bool makes_too_much(const Group& group, int id) const {
        std::int64_t bytes = byte_count(graph_[id]);
        for (const int member : group.members) bytes += byte_count(graph_[member]);
        return priority_ == Priority::memory && bytes > retention_budget(byte_count(graph_[id]));
    }

    bool try_to_join(int position, int id) {
        if (makes_too_much(groups_[position], id)) return false;
        Group& group = groups_[position];
        const BodyBuilder::Mark before = group.builder->mark();
        add_member(group, id);
        if (is_sound(group, position)) return true;
        group.builder->undo_to(before);
        group.members.pop_back();
        group.statements.pop_back();
        return false;
    }

    bool is_sound(const Group& group, int position) const {
        const FusedCode& code = group.builder->code();
        const std::size_t reductions = reductions_in(group);
        const bool is_mixed = reductions > 0 && reductions < group.members.size();
        if (reductions > most_reductions || (is_mixed && !reads_along_rows(code))) return false;
        return std::ssize(code.sources) + std::ssize(group.members) <= limits_.buffers &&
               code.bulk.within(Bulk::shared_limit(limits_)) &&
               std::ranges::none_of(code.sources, [&](int source) { return group_of_[source] >= position; });
    }

    /// The arrays of a loop or a custom kernel are its results, one after another.
    void name_arrays(TaskList& list) const {
        for (int id = 0; id < graph_.size(); ++id) {
            const Value& value = graph_[id];
            if (cuts_[id] == Cut::none || value.op == Op::input) continue;
            if (shares_array(graph_, cuts_, id)) {
                list.array_of[id] = list.array_of[value.operands[0]] + value.result;
                if (!value.name.empty()) list.arrays[list.array_of[id]].name = value.name;
            } else if (has_results(value.op)) {
                list.array_of[id] = static_cast<int>(list.arrays.size());
                const int results = value.custom ? value.custom->outputs : value.body->states();
                for (int k = 0; k < results; ++k) list.add_array(graph_[value.operands[k]]);
            } else {
                list.array_of[id] = list.add_array(value);
            }
        }
    }

    int last_group() const { return static_cast<int>(groups_.size()) - 1; }

    const Graph& graph_;
    const Cuts& cuts_;
    const Limits& limits_;
    Priority priority_;
    std::vector<Group> groups_;
    std::vector<int> group_of_;
    std::map<Key, int> latest_;
};

}  // namespace

TaskList fuse(const Graph& graph, const Cuts& cuts, const Limits& limits, Priority priority) {
    return Fuser(graph, cuts, limits, priority).run();
}

}  // namespace vgpu::ir
