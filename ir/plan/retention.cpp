#include "ir/plan/retention.hpp"

#include <numeric>

#include "ir/plan/cuts.hpp"

namespace vgpu::ir {
namespace {

/// What a fused value needs of the arrays that the plan makes.
struct Need {
    std::int64_t since = INT64_MAX;  ///< When the program first read one for it, in bytes made so far.
    std::int64_t largest = 0;
};

std::vector<bool> find_waiting_values(const Graph& graph, const Cuts& cuts) {
    const auto made_bytes = [&](int id) {
        return cuts[id] == Cut::none || cuts[id] == Cut::given ? 0 : byte_count(graph[id]);
    };
    std::vector<std::int64_t> clock(graph.values.size() + 1);
    std::vector<int> last_use(graph.values.size());
    std::int64_t largest = 0;
    for (int id = 0; id < graph.size(); ++id) {
        clock[id + 1] = clock[id] + made_bytes(id);
        largest = std::max(largest, made_bytes(id));
        for (const int operand : graph[id].operands) last_use[operand] = id;
    }

    std::vector<bool> waits(graph.values.size());
    std::vector<Need> needs(graph.values.size());
    for (int id = 0; id < graph.size(); ++id) {
        if (cuts[id] != Cut::none) continue;
        Need& need = needs[id];
        for (const int operand : graph[id].operands) {
            const Need part = waits[operand]            ? Need{clock[id], byte_count(graph[operand])}
                              : made_bytes(operand) > 0 ? Need{clock[id], made_bytes(operand)}
                                                        : needs[operand];
            need = {std::min(need.since, part.since), std::max(need.largest, part.largest)};
        }
        // To copy most of an array frees little. A view's consumers can be stored instead.
        const bool is_smaller = byte_count(graph[id]) * (is_view(graph[id].op) ? 2 : 1) <= need.largest;
        waits[id] = need.largest > 0 && is_smaller &&
                    clock[last_use[id]] - need.since > retention_budget(largest) / 2;
    }
    return waits;
}

}  // namespace

std::int64_t working_bytes(const Plan& plan) {
    std::vector<std::int64_t> bytes = plan.buffer_bytes;
    for (const Result& result : plan.results) bytes[result.buffer] = 0;
    return std::accumulate(bytes.begin() + plan.input_count, bytes.end(), std::int64_t{0});
}

bool may_retain_too_much(const Plan& plan) {
    return !plan.buffer_bytes.empty() &&
           working_bytes(plan) > retention_budget(2 * std::ranges::max(plan.buffer_bytes));
}

Graph store_early(const Graph& graph, const Limits& limits) {
    Cuts cuts = choose_cuts(graph);
    cut_to_fit(graph, limits, cuts);
    const std::vector<bool> waits = find_waiting_values(graph, cuts);
    int original = 0;
    return rewrite(graph, [&](Graph& copy, Value value) {
        Value stored = Operation{.op = Op::materialise, .type = value.type, .shape = value.shape};
        stored.motion.extents = value.motion.extents;
        stored.operands = {copy.add(std::move(value))};
        return waits[original++] ? copy.add(stored) : stored.operands[0];
    });
}

}  // namespace vgpu::ir
