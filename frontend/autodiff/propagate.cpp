#include "frontend/autodiff/propagate.hpp"

#include <map>

#include "frontend/autodiff/rules.hpp"
#include "frontend/autodiff/taped_loop.hpp"

namespace vgpu::frontend {
namespace {

void add_to(std::optional<Gradient>& sum, const Gradient& share) { sum.emplace(sum ? *sum + share : share); }

void pass_on(const Tape::Entry& entry, const Gradient& g, std::vector<std::optional<Gradient>>& sums) {
    if (entry.operation.op == Op::with_rule) {
        const std::vector<Array> shares = apply_rule(entry, g.value);
        for (std::size_t k = 0; k < shares.size(); ++k) {
            if (const auto source = entry.sources[k + 1]) add_to(sums[*source], {shares[k]});
        }
        return;
    }
    // What an assignment wrote takes its part of the gradient before the base's is changed in place.
    for (std::size_t k = entry.operands.size(); k-- > 0;) {
        if (!entry.sources[k]) continue;
        std::optional<Gradient>& sum = sums[*entry.sources[k]];
        if (auto patched = add_in_place(entry, g, sum)) {
            sum.emplace(std::move(*patched));
        } else if (const auto share = pull_back(entry, k, g)) {
            add_to(sum, *share);
        }
    }
}

}  // namespace

std::vector<std::optional<Gradient>> propagate(Tape& tape, const std::vector<Seed>& seeds,
                                               std::vector<std::optional<Gradient>> sums) {
    std::vector<Tape::Entry> entries = tape.stop();
    const std::size_t watched = sums.size();
    sums.resize(entries.size());
    for (const auto& [value, gradient] : seeds) {
        if (const auto position = tape.find(value)) add_to(sums[*position], gradient);
    }
    std::map<std::size_t, std::vector<std::optional<Array>>> of_results;  // By the entry of their loop.
    // Each entry goes as soon as it is done with, so that the runtime need not keep its values.
    for (; entries.size() > watched; entries.pop_back(), sums.pop_back()) {
        const Tape::Entry& entry = entries.back();
        const std::optional<Gradient>& g = sums.back();
        if (const auto results = of_results.extract(entries.size() - 1)) {
            const auto shares = pull_back_loop(entry, results.mapped());
            for (std::size_t k = 0; k < shares.size(); ++k) {
                if (entry.sources[k] && shares[k]) add_to(sums[*entry.sources[k]], {*shares[k]});
            }
        } else if (g && entry.operation.op == Op::result) {
            const std::size_t loop = entry.sources.front().value_or(0);
            of_results.try_emplace(loop, entries[loop].operands.size())
                .first->second[entry.operation.result]
                .emplace(g->value);
        } else if (g) {
            // A long backward pass is then cut at the same point of each step, so that its plans repeat.
            if (entry.is_variable) node_of(g->value).assigned.store(true, std::memory_order_relaxed);
            pass_on(entry, *g, sums);
        }
    }
    return sums;
}

}  // namespace vgpu::frontend
