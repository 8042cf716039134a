#include <algorithm>
#include <map>

#include "ir/grids/footing.hpp"
#include "ir/loops/records.hpp"
#include "ir/loops/reshape.hpp"
#include "ir/loops/transplant.hpp"

namespace vgpu::ir {
namespace {

/// Inputs of a body that share one array, along its first axis.
struct Stack {
    /// Where member k lies in it.
    AxisMap map_of(int k) const {
        AxisMap map{.start = {k}};
        for (int d = 1; d < rank_of(like.shape); ++d) {
            map.axis[d] = static_cast<std::int8_t>(d - 1);
            map.step[d] = 1;
        }
        return map;
    }
    Value with(int k, int whole, int member) const {
        return {{.op = Op::update, .type = like.type, .shape = like.shape, .map = map_of(k)},
                {whole, member}};
    }
    Value member(int k, int whole, const Shape& shape) const {
        return {{.op = Op::view, .type = like.type, .shape = shape, .map = map_of(k)}, {whole}};
    }

    Operation like;
    std::vector<int> members;
};

std::vector<Stack> stacks_of(const Graph& body, const std::vector<int>& inputs) {
    std::map<std::pair<DType, int>, Stack> by_kind;
    for (const int id : inputs) by_kind[{body[id].type, rank_of(body[id].shape)}].members.push_back(id);
    std::vector<Stack> stacks;
    for (auto& [kind, stack] : by_kind) {
        const auto& [type, rank] = kind;
        if (stack.members.size() < 2 || std::ssize(stack.members) > most_planes || rank >= max_ndim) continue;
        stack.like = input_of({std::ssize(stack.members)}, type);
        for (int d = 0; d < rank; ++d)
            stack.like.shape.push_back(
                body[std::ranges::max(stack.members, {}, [&](int id) { return body[id].shape[d]; })]
                    .shape[d]);
        stacks.push_back(std::move(stack));
    }
    return stacks;
}

class Stacker {
public:
    Stacker(const LoopSite& site, const Limits& limits)
        : site_(site), body_(site.body), builder_(site.outer), copy_(site.loop, body_, builder_) {
        std::vector<int> states;
        std::vector<int> constants;
        for (int id = 0; id < body_.size(); ++id) {
            if (body_[id].op != Op::input || !site.is_large(id)) continue;
            if (!site.is_state(id)) constants.push_back(id);
            if (site.is_state(id) && !is_written_by_step(body_, body_[id].slot) &&
                body_[site.next(body_[id].slot)].op != Op::scatter)
                states.push_back(id);
        }
        auto buffers = std::ssize(site.loop.operands) + site.states();
        if (buffers > limits.buffers) states_ = stacks_of(body_, states);
        for (const Stack& stack : states_) buffers -= 2 * (std::ssize(stack.members) - 1);
        if (buffers > limits.buffers) constants_ = stacks_of(body_, constants);
    }

    Replacement run(const Limits& limits) {
        if (states_.empty() && constants_.empty()) return std::nullopt;
        std::vector<int> single = single_states();
        const int loop = add_loop(single);
        if (!site_.fuses_in_time(loop, limits)) return std::nullopt;

        const std::vector<int> results = add_results(site_.outer, loop);
        std::vector<int> finals(site_.states());
        auto result = results.begin();
        for (const int k : single) finals[k] = *result++;
        for (const Stack& stack : states_) {
            for (int k = 0; k < std::ssize(stack.members); ++k) {
                const Value& state = body_[stack.members[k]];
                finals[state.slot] = site_.outer.add(stack.member(k, *result, state.shape));
            }
            ++result;
        }
        return finals;
    }

private:
    std::vector<int> single_states() const {
        std::vector<int> single;
        for (int k = 0; k < site_.states(); ++k) {
            const auto has_it = [&](const Stack& stack) {
                return std::ranges::count(stack.members, state_of(body_, k)) > 0;
            };
            if (std::ranges::none_of(states_, has_it)) single.push_back(k);
        }
        return single;
    }

    int filled(const Stack& stack) {
        int whole = site_.outer.add(literal(stack.like.shape, stack.like.type, 0));
        for (int k = 0; k < std::ssize(stack.members); ++k)
            whole = site_.outer.add(stack.with(k, whole, site_.loop.operands[body_[stack.members[k]].slot]));
        return whole;
    }

    void bind_members(const Stack& stack, int whole) {
        for (int k = 0; k < std::ssize(stack.members); ++k)
            copy_.bind(stack.members[k], builder_.add(stack.member(k, whole, body_[stack.members[k]].shape)));
    }

    int add_loop(const std::vector<int>& single) {
        for (const int k : single) copy_.bind(state_of(body_, k), builder_.add_state(site_.loop.operands[k]));
        std::vector<int> wholes;
        for (const Stack& stack : states_)
            bind_members(stack, wholes.emplace_back(builder_.add_state(filled(stack))));
        for (const Stack& stack : constants_) bind_members(stack, builder_.capture(filled(stack)));

        std::vector<int> next;
        for (const int k : single) next.push_back(copy_(site_.next(k)));
        for (std::size_t s = 0; s < states_.size(); ++s) {
            int whole = wholes[s];
            for (int k = 0; k < std::ssize(states_[s].members); ++k)
                whole = builder_.add(
                    states_[s].with(k, whole, copy_(site_.next(body_[states_[s].members[k]].slot))));
            next.push_back(whole);
        }
        return builder_.finish(next, site_.loop.runs);
    }

    const LoopSite& site_;
    const Graph& body_;
    LoopBuilder builder_;
    Transplant copy_;
    std::vector<Stack> states_;
    std::vector<Stack> constants_;
};

}  // namespace

Replacement stack_grids(const LoopSite& site, const Limits& limits) {
    // Stacking and unstacking each cost a pass over memory.
    constexpr std::int64_t steps_that_repay = 6;
    if (site.loop.runs < steps_that_repay && limits.tiles != TileUse::always) return std::nullopt;
    return Stacker(site, limits).run(limits);
}

}  // namespace vgpu::ir
