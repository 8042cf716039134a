#include "ir/plan/cuts.hpp"

#include <algorithm>

#include "ir/graph/custom.hpp"
#include "ir/graph/index.hpp"

namespace vgpu::ir {
namespace {

// The cost model, in simple instructions per element.
constexpr int load_cost = info(Op::load).cost;
constexpr int store_cost = 40;
/// What a value may cost and still be computed once per broadcast copy.
constexpr int broadcast_allowance = 20;
constexpr int unaffordable = 1 << 20;
constexpr std::size_t most_uses = 32;
constexpr int most_fused_fills = 6;

bool is_small_part(const Shape& part, const Shape& whole) {
    return 4 * element_count(part) < element_count(whole);
}

/// Whether a value is its operand's elements in their order, so that the two can share a buffer.
bool is_alias(const Graph& graph, const Value& value) {
    return value.op == Op::materialise || is_reshape(graph, value);
}

/// What is known of a value from its operands alone.
struct Facts {
    int cost = 0;      ///< Of one element, with every operand fused that can be.
    bool flat = true;  ///< It can be computed from its row-major position alone.
    int fills = 0;     ///< The length of the chain of fused updates that ends here.
    bool patched = false;
    bool has_regions = false;  ///< An update is fused into it.
};

/// A kernel that needs a value. Kernels with one level and domain will probably become one.
struct Use {
    int level = 0;
    Shape domain;
    Index index;
    int patch = -1;  ///< The update that the kernel writes in place, if any.

    bool same_work(const Use& other) const {
        return level == other.level && patch == other.patch && domain == other.domain && index == other.index;
    }
};

class Chooser {
public:
    explicit Chooser(const Graph& graph)
        : graph_(graph),
          cuts_(graph.values.size()),
          facts_(graph.values.size()),
          uses_(graph.values.size()),
          levels_(graph.values.size()) {}

    Cuts choose() && {
        for (const Output& output : graph_.outputs) {
            if (output.required) cut(output.value, Cut::requested);
        }
        for (int id = 0; id < graph_.size(); ++id) cut_by_necessity(id);
        for (int id = 0; id < graph_.size(); ++id) facts_[id].cost = estimate_cost(id);
        for (int id = graph_.size() - 1; id >= 0; --id) cut_by_cost(id);
        return std::move(cuts_);
    }

private:
    bool stored(int id) const { return cuts_[id] != Cut::none; }
    bool has_regions(int id) const { return !stored(id) && facts_[id].has_regions; }
    void cut(int id, Cut reason) {
        if (!stored(id)) cuts_[id] = reason;
    }

    void cut_by_necessity(int id) {
        const Value& value = graph_[id];
        if (value.op == Op::input) cuts_[id] = Cut::given;
        if (has_own_kernel(value.op)) cut(id, Cut::own_kernel);
        if (value.op == Op::materialise) cut(id, Cut::read_from_memory);
        if (value.op == Op::update && should_patch(value)) cuts_[id] = Cut::patch;
        for (int k = 0; k < static_cast<int>(value.operands.size()); ++k) require_operand(id, k);

        Facts& facts = facts_[id];
        facts.flat = is_view(value.op) ? contiguous_start(graph_, value).has_value() : !is_update(value.op);
        for (const int operand : value.operands) {
            facts.flat &= stored(operand) || facts_[operand].flat || graph_[operand].shape.empty();
        }
        facts.has_regions = is_update(value.op) || std::ranges::any_of(value.operands, [&](int operand) {
                                return has_regions(operand);
                            });
        if (value.op == Op::update) facts.fills = facts_[value.operands[0]].fills + 1;
    }

    void require_operand(int id, int k) {
        const Value& value = graph_[id];
        const int operand = value.operands[k];
        if (k == 0 && (cuts_[id] == Cut::patch || value.op == Op::scatter)) {
            cut(operand, Cut::patched);
            facts_[operand].patched = true;
        } else if (value.op == Op::matmul) {
            cut(source_of_views(graph_, cuts_, operand), Cut::read_from_memory);
        } else if (value.op == Op::custom) {
            if (k < value.custom->arrays()) cut(operand, Cut::read_from_memory);
        } else if (is_sort(value.op) || value.op == Op::lapack || value.op == Op::loop ||
                   ((value.op == Op::gather || value.op == Op::segment_sum) && k == 0)) {
            cut(operand, Cut::read_from_memory);
        } else if (value.op == Op::restride && !facts_[operand].flat) {
            cut(operand, Cut::reshaped);
        } else if (is_view(value.op) && !value.motion.starts.empty() && has_regions(operand)) {
            cut(operand, Cut::read_from_memory);  // A kernel's boxes stand still.
        }
    }

    /// A patch writes just its region, into the base's buffer. Other updates select between base and value.
    bool should_patch(const Value& update) const {
        if (update.motion.any() || !graph_[update.operands[1]].motion.extents.empty()) return true;
        for (int k = 0; k < rank_of(update.shape); ++k) {
            if (update.map.step[k] != 0 && update.map.step[k] != 1) return true;
        }
        const int base = update.operands[0];
        if (!is_small_part(graph_[update.operands[1]].shape, update.shape)) return false;
        // Filling the edges of a value that is being computed anyway is nearly free.
        const bool is_fill = graph_[source_of_views(graph_, cuts_, update.operands[1])].op == Op::scalar;
        return stored(base) || !is_fill || facts_[base].fills >= most_fused_fills;
    }

    int estimate_cost(int id) const {
        int cost = info(graph_[id].op).cost;
        for (const int operand : graph_[id].operands)
            cost += stored(operand) ? load_cost : facts_[operand].cost;
        return std::min(cost, unaffordable);
    }

    void cut_by_cost(int id) {
        const Value& value = graph_[id];
        std::vector<Use> uses = std::move(uses_[id]);
        if (value.operands.empty()) return;
        if (!stored(id)) cuts_[id] = weigh(id, uses);
        if (stored(id) && is_alias(graph_, value)) cut(value.operands[0], cuts_[id]);
        if (stored(id)) uses = {own_use(id)};
        for (int k = 0; k < static_cast<int>(value.operands.size()); ++k) {
            for (const Use& use : uses) pass_on(id, k, use);
        }
    }

    Cut weigh(int id, const std::vector<Use>& uses) const {
        const Value& value = graph_[id];
        if (is_view(value.op)) return outlives_patch(value, uses) ? Cut::read_before_patch : Cut::none;
        // Its source takes less memory.
        if (value.op == Op::cast && bytes_of(value.type) > bytes_of(graph_[value.operands[0]].type) &&
            uses.size() <= most_uses)
            return Cut::none;
        const int cost = facts_[id].cost;
        std::int64_t repeats = 0;
        for (const Use& use : uses) {
            if (is_small_part(value.shape, use.domain) && cost > broadcast_allowance)
                return Cut::recomputation;
            if (!is_small_part(use.domain, value.shape)) ++repeats;
        }
        const bool dearer = (repeats - 1) * cost > store_cost + repeats * load_cost;
        return dearer || uses.size() > most_uses ? Cut::recomputation : Cut::none;
    }

    /// Reading a row of an array after a patch of it would force a copy of the whole array.
    bool outlives_patch(const Value& view, const std::vector<Use>& uses) const {
        const int source = view.operands[0];
        if (!facts_[source].patched || !is_small_part(view.shape, graph_[source].shape)) return false;
        return std::ranges::any_of(
            uses, [&](const Use& use) { return use.patch < 0 || graph_[use.patch].operands[0] != source; });
    }

    /// How the kernel of a stored value uses its operands.
    Use own_use(int id) const {
        const Value& value = graph_[id];
        const bool in_place = cuts_[id] == Cut::patch || value.op == Op::scatter;
        const bool over_operand = in_place || value.op == Op::reduce || value.op == Op::scan ||
                                  value.op == Op::segment_sum || value.op == Op::fourier;
        const Shape& domain = over_operand ? graph_[value.operands.back()].shape : value.shape;
        const int level = levels_[id] + int{has_own_kernel(value.op)};
        return {level, domain, Index::identity(domain), in_place ? id : -1};
    }

    void pass_on(int id, int k, Use use) {
        const Value& value = graph_[id];
        const int operand = value.operands[k];
        const Shape& shape = graph_[operand].shape;
        if (graph_[operand].operands.empty()) return;
        if (value.op == Op::matmul) use = {use.level, shape, Index::identity(shape)};
        if (use.patch != id && !has_own_kernel(value.op))
            use.index = operand_index(graph_, value, k, use.index);
        const bool same_point = use.domain == shape && use.index == Index::identity(shape) && use.patch < 0;
        levels_[operand] = std::max(levels_[operand], use.level + int{!same_point});
        std::vector<Use>& uses = uses_[operand];
        if (stored(operand) || uses.size() > most_uses) return;
        if (std::ranges::none_of(uses, [&](const Use& other) { return use.same_work(other); }))
            uses.push_back(use);
    }

    const Graph& graph_;
    Cuts cuts_;
    std::vector<Facts> facts_;
    std::vector<std::vector<Use>> uses_;
    std::vector<int> levels_;  ///< How many kernels must run, one after another, once the value is stored.
};

}  // namespace

std::string_view describe(Cut cut) {
    switch (cut) {
        case Cut::none: return "it is fused";
        case Cut::given: return "it is an input";
        case Cut::requested: return "the program keeps it";
        case Cut::own_kernel: return "its operation needs a kernel of its own";
        case Cut::read_from_memory: return "its consumer reads it from memory";
        case Cut::reshaped: return "it is reshaped and not contiguous";
        case Cut::patch: return "it is an assignment, done in place";
        case Cut::patched: return "a part of it is assigned in place";
        case Cut::read_before_patch: return "its source is about to be overwritten";
        case Cut::recomputation: return "computing it at each use would cost more";
        case Cut::buffer_limit: return "its consumer would need more buffers than the device has";
        case Cut::size_limit: return "its consumer's kernel would be too long";
    }
    return "";
}

Cuts choose_cuts(const Graph& graph) { return Chooser(graph).choose(); }

bool shares_array(const Graph& graph, const Cuts& cuts, int id) {
    const Value& value = graph[id];
    return value.op == Op::result || (is_alias(graph, value) && cuts[value.operands[0]] != Cut::none);
}

bool is_mapped(const Graph& graph, const Cuts& cuts, int id) {
    const Op op = graph[id].op;
    return !has_own_kernel(op) && op != Op::materialise && op != Op::input && cuts[id] != Cut::patch;
}

int source_of_views(const Graph& graph, const Cuts& cuts, int id) {
    while (cuts[id] == Cut::none && is_view(graph[id].op)) id = graph[id].operands[0];
    return id;
}

}  // namespace vgpu::ir
