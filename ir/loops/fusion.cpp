#include "ir/loops/fusion.hpp"

#include <algorithm>
#include <span>

#include "ir/plan/fused_code.hpp"

namespace vgpu::ir {

bool needs_no_more_cuts(const Graph& graph, const Cuts& cuts, Limits limits) {
    limits.buffers = Limits{}.buffers;
    Cuts fitted = cuts;
    cut_to_fit(graph, limits, fitted);
    return fitted == cuts;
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
