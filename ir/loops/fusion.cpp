#include "ir/loops/fusion.hpp"

#include <algorithm>
#include <span>

#include "ir/kernel/layout.hpp"
#include "ir/plan/tasks.hpp"

namespace vgpu::ir {
namespace {

/// Gives each next state a buffer that is the loop's to overwrite, and no other state's.
void separate_results(Plan& body, const Limits& limits) {
    std::vector<bool> taken(body.buffer_bytes.size());
    std::fill(taken.begin() + std::ssize(body.results), taken.begin() + body.input_count, true);
    for (Result& result : body.results) {
        if (!taken[result.buffer]) {
            taken[result.buffer] = true;
            continue;
        }
        const std::int64_t bytes = body.buffer_bytes[result.buffer];
        add_copy(body, result.buffer, static_cast<int>(body.buffer_bytes.size()), bytes, limits);
        result.buffer = static_cast<int>(body.buffer_bytes.size());
        body.buffer_bytes.push_back(bytes);
    }
}

}  // namespace

std::vector<int> hand_over(Plan& body, const Limits& limits) {
    separate_results(body, limits);
    std::vector<int> handover(body.buffer_bytes.size());
    for (int k = 0; k < std::ssize(handover); ++k) handover[k] = k;
    for (const Result& result : body.results)
        std::iter_swap(handover.begin() + result.target, std::ranges::find(handover, result.buffer));
    return handover;
}

bool needs_no_more_cuts(const Graph& graph, const Cuts& cuts, Limits limits) {
    limits.buffers = Limits{}.buffers;
    Cuts fitted = cuts;
    cut_to_fit(graph, limits, fitted);
    return fitted == cuts;
}

Fusion as_pass(Step step, const TaskList& list, std::vector<Result> results, const LoopRequest& request,
               std::string remark) {
    const Limits& limits = request.limits;
    lay_out(step, limits);
    separate_series(step, request.series);
    std::int64_t steps = most_steps_per_launch(step, request.steps);
    if (limits.gpu) {
        // A dispatch that the watchdog allows should still have this many groups.
        constexpr std::int64_t fewest_groups = 64;
        const std::int64_t group_work =
            std::int64_t{limits.group_size()} * step.kernel.lanes.count * cost_of(step.kernel);
        steps = std::min(
            {steps, longest_kernel_loop,
             limits.family.dispatch_work / (group_work * std::min(fewest_groups, step.launch.groups))});
    }
    if (steps < 2) return {.remark = "one step takes as much work or as many scalars as a launch may"};
    step.launch.steps = steps;
    Plan pass{
        .input_count = request.replay.input_count, .steps = {std::move(step)}, .results = std::move(results)};
    for (const Stored& array : list.arrays) pass.buffer_bytes.push_back(array.bytes());
    return {std::move(pass), std::move(remark)};
}

void separate_series(Step& step, const std::vector<Series>& series) {
    const std::vector<ScalarSource> before = step.scalars;
    const auto is_constant = [&](const ScalarSource& scalar) {
        return std::ranges::find(series, scalar.slot, &Series::slot) == series.end();
    };
    const auto changing = std::stable_partition(step.scalars.begin(), step.scalars.end(), is_constant);
    step.kernel.series.first = static_cast<int>(changing - step.scalars.begin());
    step.kernel.series.count = static_cast<int>(step.scalars.end() - changing);
    for (Body& body : step.kernel.bodies) {
        for (Statement& statement : body.statements) {
            if (statement.op == Op::scalar)
                statement.argument = intern(step.scalars, before[statement.argument]);
        }
    }
}

std::int64_t most_steps_per_launch(const Step& step, std::int64_t steps) {
    int words = 0;
    for (const ScalarSource& scalar : std::span(step.scalars).last(step.kernel.series.count))
        words += bytes_of(scalar.type) == 8 ? 2 : 1;
    return words == 0 ? steps : std::min(steps, SeriesArguments::capacity / round_up(words, 2));
}

}  // namespace vgpu::ir
