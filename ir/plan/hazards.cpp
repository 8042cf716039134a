#include <algorithm>

#include "ir/plan/cuts.hpp"
#include "ir/plan/fused_code.hpp"

namespace vgpu::ir {
namespace {

int owner_of_array(const Graph& graph, const Cuts& cuts, int id) {
    while (graph[id].op != Op::result && shares_array(graph, cuts, id)) id = graph[id].operands[0];
    return id;
}

bool reads_base_unsafely(const Graph& graph, const Cuts& cuts, const Value& edit, int operand) {
    const int base = edit.operands[0];
    const Shape& domain = graph[operand].shape;
    BodyBuilder builder(graph, cuts, domain);
    builder.use(operand, Index::identity(domain));

    const auto in_base = [&](int id) {
        return id >= 0 && owner_of_array(graph, cuts, id) == owner_of_array(graph, cuts, base);
    };
    const auto unsafe_gather = [&](const Statement& statement) {
        return statement.op == Op::gather && in_base(builder.code().sources[statement.buffer]);
    };
    const auto unsafe_load = [&](const Read& read) {
        if (!in_base(read.value)) return false;
        if (edit.op == Op::scatter) return true;
        if (same_address(read.address, address_of(Index::of_map(edit), edit.shape), domain)) return false;
        return read.value != base || read.index.position ||
               !are_disjoint(read.index, Index::of_map(edit), rank_of(edit.shape), domain);
    };
    return std::ranges::any_of(builder.code().statements, unsafe_gather) ||
           std::ranges::any_of(builder.code().reads, unsafe_load);
}

}  // namespace

bool has_hazard(const Graph& graph, const Cuts& cuts, int id) {
    const Value& edit = graph[id];
    return std::any_of(edit.operands.begin() + 1, edit.operands.end(),
                       [&](int operand) { return reads_base_unsafely(graph, cuts, edit, operand); });
}

bool cut_hazards(const Graph& graph, Cuts& cuts) {
    bool changed = false;
    for (int id = 0; id < graph.size(); ++id) {
        if (cuts[id] != Cut::patch && graph[id].op != Op::scatter) continue;
        for (const int operand : std::span(graph[id].operands).subspan(1)) {
            if (cuts[operand] != Cut::none || !reads_base_unsafely(graph, cuts, graph[id], operand)) continue;
            cuts[operand] = Cut::read_before_patch;
            changed = true;
        }
    }
    return changed;
}

}  // namespace vgpu::ir
