#include <algorithm>
#include <functional>
#include <numeric>

#include "ir/loops/fusion.hpp"
#include "ir/loops/sequence_draft.hpp"
#include "ir/plan/timing.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

using Part = Sequence::Part;

/// Shorter loops would not repay a kernel of their own.
constexpr std::int64_t fewest_sequenced_steps = 16;
constexpr std::size_t most_parts = 96;
constexpr std::int64_t most_points_on_cpu = 1 << 14;
constexpr std::int64_t most_terms_on_cpu = 4096;
constexpr std::int64_t most_points_on_gpu = 1 << 16;
constexpr int most_uniforms = 250;
/// The turns of all loops in an invocation, after which llvmpipe stops them.
constexpr std::int64_t most_turns_in_launch = 40'000;

// In the time of `Family`.
constexpr double shared_barrier_time = 3e4;
constexpr double workspace_barrier_time = 2e5;
constexpr double addressing_cost = 10;

struct Effort {
    double time = 0;
    std::int64_t turns = 0;
    std::int64_t parts = 0;
};

class SequencePlanner {
public:
    SequencePlanner(SequenceDraft draft, const LoopRequest& request)
        : draft_(std::move(draft)), request_(request), limits_(request.limits) {}

    Fusion run() && {
        Step& step = draft_.step;
        if (step.kernel.bodies.size() > most_parts || !(limits_.gpu ? fit_gpu() : fit_cpu())) return {};
        const auto loop = std::ranges::find(sequence_.parts, 0, &Part::loop);
        const Effort effort = effort_of(loop->parts);
        const auto launches = static_cast<double>(launches_of(request_.replay));
        // A replay on the CPU has little overhead to win back, so it must not have fused much more.
        if (limits_.gpu ? effort.time > time_of(request_.replay, limits_)
                        : static_cast<double>(effort.parts) > 2 * launches)
            return {};
        separate_series(step, request_.series);
        step.launch.steps = most_steps_per_launch(step, request_.steps);
        if (limits_.gpu) {
            const double work = static_cast<double>(limits_.family.dispatch_work) / limits_.family.units;
            step.launch.steps = std::min({step.launch.steps, static_cast<std::int64_t>(work / effort.time),
                                          most_turns_in_launch / effort.turns});
        }
        if (step.launch.steps < 1) return {};
        const auto layout = std::make_shared<const SequenceLayout>(std::move(layout_));
        if (is_fixed_) sequence_.fixed = layout;
        step.launch.own = Sequence::Arguments{layout};

        const Plan& replay = request_.replay;
        Plan pass{
            .buffer_bytes = {replay.buffer_bytes.begin(), replay.buffer_bytes.begin() + replay.input_count},
            .input_count = replay.input_count,
            .steps = {std::move(step)}};
        for (int k = 0; k < request_.states(); ++k) pass.results.push_back({k, k});
        return {std::move(pass), limits_.gpu ? "whole steps in one group" : "whole steps in one function"};
    }

private:
    std::int64_t points_of(const Part& part) const {
        return element_count(layout_.domains[part.body].bounds);
    }
    std::int64_t terms_of(const Part& part) const {
        const Shape& bounds = layout_.domains[part.body].bounds;
        return std::accumulate(bounds.end() - part.inner_rank, bounds.end(), std::int64_t{1},
                               std::multiplies());
    }

    /// Whether a test holds for each part with a body.
    static bool all_of(std::vector<Part>& parts, const std::function<bool(Part&)>& test) {
        return std::ranges::all_of(
            parts, [&](Part& part) { return part.body < 0 ? all_of(part.parts, test) : test(part); });
    }

    bool fit_cpu() {
        std::exclusive_scan(layout_.sizes.begin(), layout_.sizes.end(), layout_.starts.begin(),
                            std::int64_t{0});
        return all_of(sequence_.parts, [&](const Part& part) {
            return points_of(part) <= 2 * most_points_on_cpu && terms_of(part) <= most_terms_on_cpu;
        });
    }

    bool fit_gpu() {
        Kernel& kernel = draft_.step.kernel;
        constexpr std::int64_t smallest_group = 32;
        // A part needs few registers, and only more invocations can hide the latency of its loads.
        const int largest_group =
            limits_.family.roomy_group * (limits_.family.is_short_of_registers() ? 1 : 2);
        sequence_.invocations = static_cast<int>(
            std::clamp<std::int64_t>(power_of_two_from(point_count(draft_.step.launch)), smallest_group,
                                     std::min(limits_.invocations, largest_group)));
        if (!all_of(sequence_.parts, [&](Part& part) { return share_out(part); }) || !place_slots())
            return false;
        int numbers = 0;
        all_of(sequence_.parts, [&](const Part& part) {
            numbers += numbers_of(part);
            return true;
        });
        const int scalars = 2 * static_cast<int>(draft_.step.scalars.size());
        is_fixed_ = numbers + scalars + std::ssize(layout_.starts) > most_uniforms;
        return (!is_fixed_ || !draft_.moves) && scalars + std::ssize(kernel.buffers) <= most_uniforms &&
               kernel.bindings() <= limits_.buffers && cost_of(kernel) <= limits_.family.longest_stencil;
    }

    bool share_out(Part& part) {
        const std::int64_t terms = terms_of(part);
        const std::int64_t totals = points_of(part) / terms;
        constexpr std::int64_t least_share = 4;
        part.team = static_cast<int>(
            std::max<std::int64_t>(std::min(power_of_two_from(terms) / least_share,
                                            sequence_.invocations / power_of_two_from(totals)),
                                   1));
        for (const Store& store : draft_.step.kernel.bodies[part.body].stores) {
            const int words = bytes_of(draft_.step.kernel.buffers[store.buffer]) == 8 ? 2 : 1;
            if (part.team > 1)
                sequence_.partial_words = std::max(sequence_.partial_words, words * sequence_.invocations);
        }
        // A member adds its terms one after another, and their number bounds the rounding error.
        return points_of(part) <= most_points_on_gpu && terms <= 2 * most_turns * part.team;
    }

    /// Puts the most used slots in shared memory. Those that change places with each other go together.
    bool place_slots() {
        std::int64_t shared = sequence_.partial_words;
        std::int64_t in_workspace = Workspace::tickets;
        for (const std::vector<int>& family : draft_.slots_by_use()) {
            std::int64_t words = 0;
            for (const int slot : family) words += layout_.sizes[slot];
            const bool fits = 4 * (shared + words) <= limits_.shared_bytes;
            for (const int slot : family) {
                sequence_.slots[slot].is_shared = fits;
                std::int64_t& used = fits ? shared : in_workspace;
                layout_.starts[slot] = std::exchange(used, used + layout_.sizes[slot]);
            }
        }
        sequence_.shared_words =
            static_cast<int>(std::min<std::int64_t>(power_of_two_from(shared), limits_.shared_bytes / 4));
        draft_.step.kernel.uses_workspace = in_workspace > Workspace::tickets;
        return in_workspace <= Workspace::words;
    }

    int numbers_of(const Part& part) const {
        const Body& body = draft_.step.kernel.bodies[part.body];
        int numbers = 3 * part.rank + 2 + (part.rank + 2) * static_cast<int>(body.stores.size());
        for (const Statement& leaf : body.statements)
            numbers += leaf.access >= 0 ? part.rank + 2 : leaf.box >= 0 ? 2 * part.rank : 0;
        return numbers;
    }

    Effort effort_of(const std::vector<Part>& parts) const {
        const Kernel& kernel = draft_.step.kernel;
        Effort all{.turns = 1};
        for (const Part& part : parts) {
            if (part.body < 0) {
                const Effort step = effort_of(part.parts);
                const std::int64_t steps = layout_.steps[part.loop];
                all = {all.time + step.time * static_cast<double>(steps), all.turns + step.turns * steps + 1,
                       all.parts + step.parts * steps};
                continue;
            }
            const Body& body = kernel.bodies[part.body];
            const std::int64_t turns =
                ceil_div(points_of(part), sequence_.invocations) + (part.team > 1 ? 64 : 0);
            const bool is_shared = std::ranges::all_of(body.stores, [&](const Store& store) {
                return sequence_.slots[sequence_.slot_of[store.buffer - kernel.bound_count()]].is_shared;
            });
            const auto points = static_cast<double>(round_up(points_of(part), sequence_.invocations));
            all = {all.time + points * (cost_of(body) + addressing_cost) +
                       (is_shared ? shared_barrier_time : workspace_barrier_time),
                   all.turns + 3 * turns + terms_of(part) / part.team, all.parts + 1};
        }
        return all;
    }

    SequenceDraft draft_;
    const LoopRequest& request_;
    const Limits& limits_;
    Sequence& sequence_ = std::get<Sequence>(draft_.step.kernel.schedule);
    SequenceLayout& layout_ = draft_.layout;
    bool is_fixed_ = false;
};

}  // namespace

Fusion fuse_sequence(const LoopRequest& request, std::span<const Bits> traced_scalars) {
    const auto is_large = [&](const Value& value) {
        const bool only_picks = value.op == Op::input && value.slot >= request.states();
        return !only_picks &&
               element_count(value.shape) > (request.limits.gpu ? most_points_on_gpu : most_points_on_cpu);
    };
    if (request.steps < fewest_sequenced_steps || std::ranges::any_of(request.graph.values, is_large) ||
        std::ranges::max(request.replay.buffer_bytes) > request.limits.buffer_bytes)
        return {};
    const Limits plain{.family = request.limits.family, .tiles = TileUse::never, .in_sequence = true};
    Graph graph = request.graph;
    graph.traced_scalars.assign(traced_scalars.begin(), traced_scalars.end());
    Loop loop{.steps = request.steps, .body = make_plan(std::move(graph), plain)};
    loop.handover = hand_over(loop.body, plain);
    std::optional<SequenceDraft> draft = draft_sequence(loop);
    Fusion fusion = draft ? SequencePlanner(std::move(*draft), request).run() : Fusion();
    if (fusion.pass) fusion.pass->equal_scalars = std::move(loop.body.equal_scalars);
    return fusion;
}

}  // namespace vgpu::ir
