#include <algorithm>
#include <set>
#include <span>

#include "ir/loops/records.hpp"
#include "ir/loops/reshape.hpp"
#include "ir/loops/slots.hpp"

namespace vgpu::ir {
namespace {

class Fission {
public:
    explicit Fission(const LoopSite& site)
        : site_(site), body_(site.body), outer_(site.outer), steps_(site.loop.runs), slots_(site) {
        std::set<int> grids;
        for (int k = 0; k < site.states(); ++k) {
            if (site.is_large(site.next(k)) && !is_written_by_step(body_, k)) grids.insert(k);
        }
        on_grid_ =
            dependents_of(body_, [&](int id) { return site.is_state(id) && grids.contains(body_[id].slot); });
        leading_ = with_their_needs(grids, false);
        std::set<int> others;
        for (int k = 0; k < site.states(); ++k) {
            if (!leading_.contains(k)) others.insert(k);
        }
        trailing_ = with_their_needs(others, true);
        is_possible_ = std::ranges::none_of(trailing_, [&](int k) { return grids.contains(k); });
        const std::vector<bool> needed = needs_of(body_, observed_);
        for (int k = 0; k < site.states(); ++k) {
            if (needed[state_of(body_, k)]) grids.insert(k);
        }
        leading_ = with_their_needs(grids, false);
    }

    Replacement run(const Limits& limits) {
        std::vector<int> wanted = observed_;
        for (const int k : leading_) wanted.push_back(site_.next(k));
        const std::vector<bool> needed = needs_of(body_, wanted);
        std::vector<int> scatters;
        for (int id = 0; id < body_.size(); ++id) {
            if (needed[id] && slots_.can_choose(id)) scatters.push_back(id);
        }
        if (!is_possible_ || (observed_.empty() && scatters.empty())) return std::nullopt;
        const int loop = add_leading_loop(scatters);
        const Replacement fused =
            site_.fuses_in_time(loop, limits) ? add_results(outer_, loop) : stacked(loop, limits);
        if (!fused) return std::nullopt;

        const std::vector<int>& leading = *fused;
        std::vector<int> finals(site_.states());
        const auto hand_out = [&](const std::set<int>& states, const std::vector<int>& results) {
            auto result = results.begin();
            for (const int state : states) finals[state] = *result++;
        };
        if (!trailing_.empty())
            hand_out(trailing_,
                     add_results(outer_, add_trailing_loop(std::span(leading).subspan(leading_.size()))));
        hand_out(leading_, leading);
        return finals;
    }

private:
    Replacement stacked(int id, const Limits& limits) const {
        const Value loop = outer_[id];  // A copy, since the graph grows.
        return stack_grids({outer_, loop, loop.body->graph, site_.grid_size, site_.fallback_reason}, limits);
    }

    /// Whether a value takes a few numbers from the grid, which all steps together may keep.
    bool is_observation(int id) const {
        const Value& value = body_[id];
        const std::int64_t count = element_count(value.shape);
        const std::int64_t room = std::clamp<std::int64_t>(site_.grid_size, 1 << 22, 1 << 30);
        if (!on_grid_[id] || count == 0 || count > room / steps_ || site_.is_large(id)) return false;
        if (site_.is_total(id)) return true;
        if (value.operands.empty() || !site_.is_large(value.operands[0])) return false;
        if (value.op == Op::gather) return slots_.is_constant(value.operands[1]);
        std::int64_t followed = 1;
        for (int k = 0; k < max_ndim && value.op == Op::view; ++k)
            followed *= value.map.step[k] != 0 ? value.shape[value.map.axis[k]] : 1;
        return value.op == Op::view && !value.motion.any() && followed == count;
    }

    /// Adds the states that some states need. With `observes`, it notes observations, and looks no further
    /// there.
    std::set<int> with_their_needs(std::set<int> states, bool observes) {
        std::vector<bool> seen(body_.values.size());
        std::vector<int> waiting;
        for (const int k : states) waiting.push_back(site_.next(k));
        while (!waiting.empty()) {
            const int id = waiting.back();
            waiting.pop_back();
            if (seen[id]) continue;
            seen[id] = true;
            if (observes && is_observation(id)) {
                observed_.push_back(id);
            } else if (site_.is_state(id)) {
                states.insert(body_[id].slot);
                waiting.push_back(site_.next(body_[id].slot));
            } else {
                waiting.insert(waiting.end(), body_[id].operands.begin(), body_[id].operands.end());
            }
        }
        return states;
    }

    void add_states(const std::set<int>& states, Transplant& copy, LoopBuilder& builder) const {
        for (const int k : states) copy.bind(state_of(body_, k), builder.add_state(site_.loop.operands[k]));
    }

    /// Which of a sample's elements each cell of its grid is.
    int slots_for(const Value& sample, LoopBuilder& builder) {
        const Shape& grid = body_[sample.operands[0]].shape;
        if (sample.op == Op::gather) return builder.capture(slots_.of(sample.operands[1], grid));
        const int none = builder.add(literal(grid, int32, ~std::uint32_t{0}));
        const int numbers = builder.add(Operation{.op = Op::iota, .type = int32, .shape = sample.shape});
        return builder.add(
            {{.op = Op::update, .type = int32, .shape = grid, .map = sample.map}, {none, numbers}});
    }

    int add_leading_loop(const std::vector<int>& scatters) {
        LoopBuilder builder(outer_);
        Transplant copy(site_.loop, body_, builder);
        add_states(leading_, copy, builder);
        std::vector<int> records;
        for (const int id : observed_) {
            const std::int64_t size =
                site_.is_total(id) ? room_for_totals(steps_) : steps_ * element_count(body_[id].shape);
            records.push_back(builder.add_state(outer_.add(literal({size}, body_[id].type, 0))));
        }
        for (const int id : scatters) copy.bind(id, slots_.as_choice(id, copy, builder));

        std::vector<int> next;
        for (const int k : leading_) next.push_back(copy(site_.next(k)));
        for (std::size_t k = 0; k < observed_.size(); ++k) {
            const Value& seen = body_[observed_[k]];
            if (site_.is_total(observed_[k])) {
                next.push_back(record_total(builder, records[k], copy(observed_[k])));
            } else {
                const int grid = copy(seen.operands[0]);
                next.push_back(record_samples(builder, records[k], grid, slots_for(seen, builder),
                                              element_count(seen.shape)));
            }
        }
        return builder.finish(next, steps_);
    }

    int add_trailing_loop(std::span<const int> records) {
        LoopBuilder builder(outer_);
        Transplant copy(site_.loop, body_, builder);
        add_states(trailing_, copy, builder);
        for (std::size_t k = 0; k < observed_.size(); ++k) {
            const Value& seen = body_[observed_[k]];
            const int record = seen.op == Op::gather ? with_repeats(records[k], seen) : records[k];
            copy.bind(observed_[k],
                      builder.add(entry_of(outer_[record], builder.capture(record), seen.shape)));
        }
        std::vector<int> next;
        for (const int k : trailing_) next.push_back(copy(site_.next(k)));
        return builder.finish(next, steps_);
    }

    /// A cell that a gather reads twice was recorded in its last slot alone.
    int with_repeats(int record, const Value& gather) {
        const std::int64_t count = element_count(gather.shape);
        const Shape table{steps_, count};
        const auto spread = [&](int id, const PerAxis& strides) {
            return outer_.add(
                {{.op = Op::restride, .type = int32, .shape = table, .map = {.step = strides}}, {id}});
        };
        const int slots = slots_.of(gather.operands[1], body_[gather.operands[0]].shape);
        const int own = outer_.add({{.op = Op::gather, .type = int32, .shape = gather.shape},
                                    {slots, slots_.outside(gather.operands[1])}});
        const int rows =
            spread(outer_.add(Operation{.op = Op::iota, .type = int32, .shape = table}), {count, 0});
        const int positions =
            outer_.add({{.op = Op::add, .type = int32, .shape = table}, {rows, spread(own, {0, 1})}});
        return outer_.add({{.op = Op::gather, .type = gather.type, .shape = table}, {record, positions}});
    }

    const LoopSite& site_;
    const Graph& body_;
    Graph& outer_;
    std::int64_t steps_;
    Slots slots_;
    std::vector<bool> on_grid_;
    std::set<int> leading_;   ///< The grids, and the states that they need.
    std::set<int> trailing_;  ///< The other states, and those that they need.
    std::vector<int> observed_;
    bool is_possible_ = false;
};

}  // namespace

Replacement free_the_grid(const LoopSite& site, const Limits& limits) { return Fission(site).run(limits); }

}  // namespace vgpu::ir
