#include <algorithm>
#include <map>

#include "ir/loops/reshape.hpp"
#include "ir/loops/transplant.hpp"

namespace vgpu::ir {
namespace {

/// Whether each element of a value needs only one cell of the states, and nothing that changes with the step.
bool is_cellwise(const LoopSite& site, int id) {
    const Graph& body = site.body;
    const std::vector<bool> needed = needs_of(body, {id});
    std::map<int, std::int64_t> viewed;  // The elements that views take of each value.
    bool reads_state = false;
    for (int k = 0; k <= id; ++k) {
        if (!needed[k]) continue;
        const Value& value = body[k];
        reads_state |= site.is_state(k) && site.is_large(k);
        if (follows_step(value, site.loop.body->series) ||
            (!value.operands.empty() && !is_elementwise(value.op) && !is_view(value.op)))
            return false;
        if (!is_view(value.op) || !site.is_large(value.operands[0])) continue;
        viewed[value.operands[0]] += element_count(value.shape);
        if (viewed[value.operands[0]] > element_count(body[value.operands[0]].shape)) return false;
    }
    return reads_state;
}

std::vector<int> totals_to_carry(const LoopSite& site) {
    std::vector<int> grids;
    for (int k = 0; k < site.states(); ++k) {
        if (site.is_large(site.next(k))) grids.push_back(site.next(k));
    }
    const std::vector<bool> needed = needs_of(site.body, grids);
    std::vector<int> totals;
    for (int id = 0; id < site.body.size(); ++id) {
        if (needed[id] && site.is_total(id) && is_cellwise(site, site.body[id].operands[0]))
            totals.push_back(id);
    }
    return totals;
}

}  // namespace

Replacement carry_totals(const LoopSite& site) {
    const std::vector<int> totals = totals_to_carry(site);
    if (totals.empty()) return std::nullopt;
    Transplant before(site.loop, site.body, site.outer);
    LoopBuilder builder(site.outer);
    Transplant now(site.loop, site.body, builder);
    for (int k = 0; k < site.states(); ++k)
        now.bind(state_of(site.body, k), builder.add_state(site.loop.operands[k]));
    for (const int total : totals) now.bind(total, builder.add_state(before(total)));

    Transplant after(site.loop, site.body, builder);
    std::vector<int> next;
    for (int k = 0; k < site.states(); ++k)
        after.bind(state_of(site.body, k), next.emplace_back(now(site.next(k))));
    for (const int total : totals) next.push_back(after(total));
    return add_results(site.outer, builder.finish(next, site.loop.runs));
}

}  // namespace vgpu::ir
