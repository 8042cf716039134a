// The gradient of a loop is a loop that runs backwards. It needs the states of the steps in reverse order,
// and makes them again from checkpoints: about √n for the whole run, and as many within the stretch at hand.

#include <algorithm>
#include <cmath>

#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/propagate.hpp"
#include "frontend/autodiff/taped_loop.hpp"
#include "frontend/loops/replay.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

using detail::Arrays;

/// How often a stretch keeps the state, and how many it has room for.
struct Checkpoints {
    std::int64_t stride = 1;
    std::int64_t room = 0;
};

class BackwardLoop {
public:
    explicit BackwardLoop(const Tape::Entry& entry)
        : entry_(entry), loop_(*entry.loop), body_(loop_.body), replay_(body_) {
        const std::vector<bool> active = loop_.active_states(entry.sources);
        for (std::size_t k = 0; k < entry.operands.size(); ++k) {
            if (k < states() ? active[k] : entry.sources[k].has_value()) carried_.push_back(k);
        }
    }

    std::vector<std::optional<Array>> run(const std::vector<std::optional<Array>>& gradients) && {
        Arrays g;
        for (const std::size_t k : carried_)
            g.push_back(k < states() && gradients[k] ? *gradients[k]
                                                     : primitive::constant_like(entry_.operands[k], 0));
        // For a gradient of this gradient, another tape must see each step.
        is_final_ =
            std::ranges::none_of(entry_.operands, Tape::any_has) && std::ranges::none_of(g, Tape::any_has);
        const Arrays initial(entry_.operands.begin(), entry_.operands.begin() + std::ssize(body_.state));
        const Array first = primitive::constant_like(body_.step, 0);
        if (is_final_) find_needed_states(g);
        if (!is_final_ || needs_a_swept_state()) {
            g = through_steps(first, loop_.steps, initial, g);
        } else if (needed_.empty()) {
            g = iterate_indexed(
                loop_.steps,
                [&](const Array& t, const Arrays& now) {
                    return through_steps(loop_.steps - 1 - t, 1, whole_state({}), now);
                },
                g);
        } else {
            g = reverse(first, loop_.steps, needed_part(initial), g, choose_checkpoints());
        }
        std::vector<std::optional<Array>> shares(entry_.operands.size());
        for (std::size_t k = 0; k < carried_.size(); ++k) shares[carried_[k]].emplace(g[k]);
        return shares;
    }

private:
    std::size_t states() const { return body_.state.size(); }

    /// Takes the gradients after some steps to those before them. It keeps the values of all those steps.
    Arrays through_steps(const Array& first, std::int64_t steps, Arrays state, const Arrays& g) const {
        Tape tape;
        Copies captures;
        std::vector<std::optional<Gradient>> sums;
        for (std::size_t k = 0; k < carried_.size(); ++k) {
            const std::size_t operand = carried_[k];
            const bool is_state = operand < states();
            const Array watched = tape.watch(is_state ? state[operand] : entry_.operands[operand]);
            is_state ? rebind(state[operand], watched)
                     : captures.replace(node_of(entry_.operands[operand]), watched);
            sums.push_back(is_state ? std::nullopt : std::optional(Gradient{g[k]}));
        }
        const Arrays last = replay_.unrolled(first, steps, std::move(state), captures);
        std::vector<Seed> seeds;
        for (std::size_t k = 0; k < carried_.size() && carried_[k] < states(); ++k) {
            // An element that nothing uses may have any slope.
            seeds.push_back({last[carried_[k]], {g[k], is_final_ ? Arrays{g[k] != 0} : Arrays()}});
        }
        sums = propagate(tape, seeds, std::move(sums));
        Arrays earlier;
        for (std::size_t k = 0; k < sums.size(); ++k)
            earlier.push_back(sums[k] ? sums[k]->value : primitive::constant_like(g[k], 0));
        return earlier;
    }

    /// The states that the derivatives read, and those that they are made from. A linear step reads none.
    void find_needed_states(const Arrays& g) {
        const OpenLoop trial(place_of(body_.step), 1, std::nullopt);
        const auto stand_ins = [&](const Arrays& arrays) {
            Arrays like;
            for (const Array& a : arrays) like.push_back(trial.stand_in(shape_of(a), type_of(a)));
            return like;
        };
        const auto note_read = [&](const Arrays& values, const Arrays& state, std::uint64_t loop) {
            for (const ir::Node* node :
                 nodes_behind(values, [&](const ir::Node& each) { return each.open_loop >= loop; })) {
                const auto found = std::ranges::find(state, node, [](const Array& a) { return &node_of(a); });
                const auto k = static_cast<std::size_t>(found - state.begin());
                if (found != state.end() && std::ranges::count(needed_, k) == 0) needed_.push_back(k);
            }
        };
        const Arrays state = stand_ins(body_.state);
        note_read(through_steps(trial.step(), 1, state, stand_ins(g)), state, trial.number());
        std::size_t followed = 0;
        while (followed < needed_.size())
            note_read({body_.next[needed_[followed++]]}, body_.state, body_.number());
        std::ranges::sort(needed_);
    }

    /// A checkpoint of an array that gets a row in each step would be as large as the rows of all steps.
    bool needs_a_swept_state() const {
        return std::ranges::any_of(needed_, [&](std::size_t k) {
            const ir::Node& next = node_of(body_.next[k]);
            return body_.has(next) && next.operation.op == Op::scatter &&
                   ir::element_count(next.operands()[1]->operation.shape) * loop_.steps >=
                       body_.state[k].size() / 2 &&
                   has_slide(*next.operands()[1]);
        });
    }

    bool has_slide(const ir::Node& positions) const {
        return body_.has(positions) &&
               (positions.operation.op == Op::slide ||
                (ir::is_view(positions.operation.op) && has_slide(*positions.operands()[0])));
    }

    Arrays needed_part(const Arrays& state) const {
        Arrays part;
        for (const std::size_t k : needed_) part.push_back(state[k]);
        return part;
    }

    Arrays whole_state(const Arrays& part) const {
        Arrays state;
        for (const Array& a : body_.state) state.push_back(primitive::constant_like(a, 0));
        for (std::size_t k = 0; k < part.size(); ++k) rebind(state[needed_[k]], part[k]);
        return state;
    }

    /// On a large grid, a few short steps between two checkpoints fuse with their derivatives.
    std::vector<Checkpoints> choose_checkpoints() const {
        constexpr std::int64_t large_grid = 1 << 16;
        constexpr std::int64_t most_fused_steps = 4;
        constexpr std::int64_t most_fused_nodes = 256;
        const bool is_large =
            std::ranges::any_of(needed_, [&](std::size_t k) { return body_.state[k].size() >= large_grid; });
        const auto nodes =
            std::ssize(nodes_behind(body_.next, [&](const ir::Node& node) { return body_.has(node); }));
        const std::int64_t fused =
            is_large ? std::clamp<std::int64_t>(most_fused_nodes / nodes, 1, most_fused_steps) : 1;
        const std::int64_t kept = loop_.steps / fused;
        const auto in_stretch = static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(kept))));
        return {{fused * in_stretch, kept / in_stretch}, {fused, in_stretch}};
    }

    Arrays advance(const Array& first, std::int64_t steps, const Arrays& part) const {
        const auto take_step = [&](const Array& step, const Arrays& now) {
            return needed_part(replay_(step, whole_state(now)));
        };
        if (steps == 1) return take_step(first, part);
        return iterate_indexed(
            steps, [&](const Array& t, const Arrays& now) { return take_step(first + t, now); }, part);
    }

    /// As `through_steps`, given the needed part of the state at the first of them.
    Arrays reverse(const Array& first, std::int64_t steps, Arrays part, Arrays g,
                   std::span<const Checkpoints> levels) const {
        if (levels.empty()) return through_steps(first, steps, whole_state(part), g);
        const std::int64_t stride = levels.front().stride;
        const std::int64_t count = steps / stride;
        const auto finer = levels.subspan(1);
        if (count < 2) return reverse(first, steps, std::move(part), std::move(g), finer);

        const auto size = std::ssize(part);
        for (std::int64_t k = 0; k < size; ++k) {
            Shape shape{std::max(levels.front().room, count)};
            for (const std::int64_t extent : shape_of(part[k])) shape.push_back(extent);
            part.push_back(primitive::constant(0, type_of(part[k]), shape, place_of(first)));
        }
        const Arrays kept = iterate_indexed(
            count,
            [&](const Array& j, Arrays now) {
                for (std::int64_t k = 0; k < size; ++k) now[size + k](j) = now[k];
                std::ranges::copy(advance(first + j * stride, stride, {now.begin(), now.begin() + size}),
                                  now.begin());
                return now;
            },
            part);

        if (steps > count * stride)
            g = reverse(later_by(first, count * stride), steps - count * stride,
                        {kept.begin(), kept.begin() + size}, g, finer);
        return iterate_indexed(
            count,
            [&](const Array& back, const Arrays& now) {
                const Array j = count - 1 - back;
                Arrays start;
                for (std::int64_t k = 0; k < size; ++k) start.push_back(kept[size + k](j));
                return reverse(first + j * stride, stride, std::move(start), now, finer);
            },
            g);
    }

    const Tape::Entry& entry_;
    const TapedLoop& loop_;
    const TracedBody& body_;
    Replay replay_;
    std::vector<std::size_t> carried_;  ///< The operands whose gradients are the backward loop's states.
    std::vector<std::size_t> needed_;
    bool is_final_ = true;
};

}  // namespace

std::vector<std::optional<Array>> pull_back_loop(const Tape::Entry& entry,
                                                 const std::vector<std::optional<Array>>& gradients) {
    return BackwardLoop(entry).run(gradients);
}

}  // namespace vgpu::frontend
