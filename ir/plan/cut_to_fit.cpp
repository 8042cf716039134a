#include <algorithm>

#include "ir/plan/cuts.hpp"
#include "ir/plan/fused_code.hpp"

namespace vgpu::ir {
namespace {

/// What a value would bring into a kernel.
struct Footprint {
    Bulk bulk;                 ///< An upper bound: shared subexpressions may count more than once.
    std::vector<int> sources;  ///< The stored values that it reads.
};

class Fitter {
public:
    Fitter(const Graph& graph, const Limits& limits, Cuts& cuts)
        : graph_(graph), cuts_(cuts), limits_(limits), footprints_(graph.values.size()) {}

    /// Returns whether it cut anything.
    bool sweep() {
        bool changed = false;
        for (int id = 0; id < graph_.size(); ++id) {
            for (Cut problem = measure(id); problem != Cut::none && cut_operand(id, problem);
                 problem = measure(id)) {
                changed = true;
            }
        }
        return changed;
    }

private:
    Footprint seen_by_consumer(int id, int rank) const {
        if (cuts_[id] == Cut::none) return footprints_[id];
        return {Bulk::of(Op::load, rank), {id}};
    }

    /// Works out a value's footprint, and says which limit it breaks.
    Cut measure(int id) {
        const Value& value = graph_[id];
        if (has_results(value.op)) return Cut::none;
        const int rank = rank_of(value.shape);
        Footprint& footprint = footprints_[id] = {Bulk::of(value.op, rank)};
        for (const int operand : fused_operands(id)) {
            const Footprint part = seen_by_consumer(operand, rank);
            footprint.bulk = footprint.bulk + part.bulk;
            for (const int source : part.sources) intern(footprint.sources, source);
        }
        if (std::ssize(footprint.sources) >= limits_.buffers) return Cut::buffer_limit;
        if (!footprint.bulk.within(Bulk::limit(limits_))) footprint.bulk = exact_bulk(id);
        return footprint.bulk.within(Bulk::limit(limits_)) ? Cut::none : Cut::size_limit;
    }

    std::span<const int> fused_operands(int id) const {
        const bool writes_base = cuts_[id] == Cut::patch || graph_[id].op == Op::scatter;
        return std::span(graph_[id].operands).subspan(writes_base ? 1 : 0);
    }

    Bulk exact_bulk(int id) const {
        const Value& value = graph_[id];
        // Any other kernel holds no more than its operands, which fit.
        if (!is_mapped(graph_, cuts_, id)) return {};
        BodyBuilder builder(graph_, cuts_, value.shape);
        builder.compute(id, Index::identity(value.shape));
        return builder.code().bulk;
    }

    /// Stores the operand that weighs most. Returns false if all are stored.
    bool cut_operand(int id, Cut problem) {
        const auto weight = [&](int operand) {
            const Footprint& footprint = footprints_[operand];
            return problem == Cut::buffer_limit ? std::ssize(footprint.sources) : footprint.bulk.code;
        };
        int heaviest = -1;
        for (const int operand : fused_operands(id)) {
            if (cuts_[operand] == Cut::none && (heaviest < 0 || weight(operand) > weight(heaviest)))
                heaviest = operand;
        }
        if (heaviest < 0) return false;
        // A view may be far larger than its source, or reach outside it, so it is the source that is stored.
        const int source = source_of_views(graph_, cuts_, heaviest);
        if (cuts_[source] != Cut::none) {
            cuts_[heaviest] = problem;
            return true;
        }
        cuts_[source] = problem;
        remeasure_views(heaviest);
        return true;
    }

    void remeasure_views(int id) {
        if (cuts_[id] != Cut::none) return;
        remeasure_views(graph_[id].operands[0]);
        measure(id);
    }

    const Graph& graph_;
    Cuts& cuts_;
    const Limits& limits_;
    std::vector<Footprint> footprints_;
};

}  // namespace

void cut_to_fit(const Graph& graph, const Limits& limits, Cuts& cuts) {
    // A cut gives the value's earlier consumers one more buffer to read, so they are checked again.
    Fitter fitter(graph, limits, cuts);
    while (fitter.sweep()) {
    }
}

}  // namespace vgpu::ir
