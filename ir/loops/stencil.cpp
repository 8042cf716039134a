#include "ir/grids/stencil.hpp"

#include <algorithm>

#include "ir/base/errors.hpp"
#include "ir/graph/index.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/loops/records.hpp"
#include "ir/loops/transplant.hpp"
#include "ir/plan/phases.hpp"
#include "ir/plan/timing.hpp"

namespace vgpu::ir {
namespace {

/// Plans one pass of a loop: the stencil, and what files its totals.
class PassPlanner {
public:
    explicit PassPlanner(const LoopRequest& request)
        : request_(request),
          graph_(request.graph),
          list_(graph_),
          grid_{.graph = graph_, .array_of = list_.array_of} {
        for (int k = 0; k < request.states(); ++k) add_state(k);
    }

    Fusion run() && {
        const Limits& limits = request_.limits;
        auto planned = plan_stencil(grid_, list_.arrays, request_.series, request_.steps, limits);
        if (NoStencil* refusal = std::get_if<NoStencil>(&planned))
            return {.remark = std::move(refusal->reason)};
        Step& step = std::get<Step>(planned);
        const auto passes = static_cast<double>(ceil_div(request_.steps, step.launch.steps));
        std::string remark = fmt::format(
            "{}, in {}", tile_count(step.launch) == 1 ? "a resident stencil" : "a stencil tiled in time",
            describe_tiles(step));

        for (std::size_t k = 0; k < grid_.totals.size(); ++k)
            file_total(step, grid_.totals[k], total_records_[k]);
        list_.tasks.insert(list_.tasks.begin(),
                           {.step = std::move(step), .edits = std::move(probe_records_)});
        Plan pass = complete_plan(std::move(list_), graph_.donated, limits);
        if (limits.tiles != TileUse::always &&
            passes * time_of(pass, limits) >=
                static_cast<double>(request_.steps) * time_of(request_.replay, limits))
            return {.remark = "tiles with several steps of this stencil would be slower"};
        return {std::move(pass), std::move(remark)};
    }

private:
    void add_state(int k) {
        const int next = graph_.outputs[k].value;
        const int array = list_.add_array(graph_[next]);
        list_.results.push_back({array, k});
        if (const auto record = record_in(graph_, k, request_.steps); !record) {
            grid_.states.push_back(state_of(graph_, k));
            grid_.results.push_back({next, array});
        } else if (record->positions < 0) {
            grid_.totals.push_back({record->value, list_.add_array(graph_[record->value])});
            total_records_.push_back({k, array});
        } else {
            grid_.probes.push_back({record->value, record->positions, array});
            probe_records_.push_back({k, array});
        }
    }

    /// A short pass files stale totals after its own. The next overwrites them, and the record has room to
    /// spare.
    void file_total(Step& stencil, const Target& total, const Edit& record) {
        const Value& reduction = graph_[total.value];
        const Shape steps{stencil.launch.steps};
        const int totals = list_.add_array(reduction.type, steps[0]);
        list_.tasks.push_back({finish_total(stencil, total.array, totals, reduction.combine, list_)});

        Draft draft(Map{}, steps, list_.arrays);
        Affine place = dense_address(steps);
        place.rates[step_index] = 1;
        draft.store(draft.load(totals, dense_address(steps)), record.to, place);
        draft.step.reason = "the loop records it";
        list_.tasks.push_back({.step = std::move(draft.step), .edits = {record}});
    }

    const LoopRequest& request_;
    const Graph& graph_;
    TaskList list_;
    GridRequest grid_;
    std::vector<Edit> total_records_;
    std::vector<Edit> probe_records_;
};

}  // namespace

Fusion fuse_stencil(const LoopRequest& request) {
    if (request.limits.tiles == TileUse::never) return {.remark = "VGPU_TILES rules out tiles"};
    return PassPlanner(request).run();
}

}  // namespace vgpu::ir
