#include <span>
#include <utility>

#include "ir/kernel/layout.hpp"
#include "ir/plan/phases.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

struct Total {
    int partial;
    int whole;
    Op combine;
};

/// Sends a step's totals to new arrays, which have room for each chunk.
std::vector<Total> redirect_totals(Step& step, TaskList& list) {
    const int last = static_cast<int>(step.buffers.size()) - 1;
    const auto stores = step.kernel.is<Matmul>() ? std::vector<Store>{{.buffer = last, .combine = Op::add}}
                                                 : step.kernel.body().stores;
    std::vector<Total> totals;
    for (const Store& store : stores) {
        if (!store.is_total()) continue;
        const int partial = list.add_array(step.kernel.buffers[store.buffer],
                                           step.launch.buffer_sizes[store.buffer] *= step.launch.chunks);
        totals.push_back({partial, std::exchange(step.buffers[store.buffer], partial), store.combine});
        step.kernel.names[store.buffer] = {};
    }
    return totals;
}

bool can_finish_itself(Step step, const Limits& limits) {
    if (!step.kernel.is<Reduce>()) return false;
    lay_out(step, limits);
    return fits_workspace(step, step.launch.groups / step.launch.chunks, step.launch.chunks, limits);
}

void add_with_finish(Task task, TaskList& list, const Limits& limits) {
    const bool combines = task.step.kernel.is<Reduce>() || task.step.kernel.is<Matmul>();
    const std::int64_t chunks = task.step.launch.chunks = combines ? chunks_of(task.step, limits) : 1;
    task.step.kernel.uses_workspace |= chunks > 1 && can_finish_itself(task.step, limits);
    if (chunks == 1 || task.step.kernel.uses_workspace) return list.tasks.push_back(std::move(task));
    const std::vector<Total> totals = redirect_totals(task.step, list);
    const std::string reason = task.step.reason;
    list.tasks.push_back(std::move(task));

    const std::int64_t outputs = list.arrays[totals.front().whole].size;
    for (std::span rest(totals); !rest.empty();) {
        const auto some = rest.first(std::min<std::size_t>(rest.size(), limits.buffers / 2));
        rest = rest.subspan(some.size());
        Draft draft(Reduce{}, {chunks, outputs}, list.arrays);
        for (const Total& total : some) draft.load(total.partial, {0, {outputs, 1}});
        for (int k = 0; k < std::ssize(some); ++k) draft.combine(k, some[k].whole, some[k].combine);
        reduce_over(1, draft.step);
        draft.step.reason = reason;
        add_with_finish({std::move(draft.step)}, list, limits);
    }
}

}  // namespace

TaskList finish_reductions(TaskList list, const Limits& limits) {
    if (!limits.gpu) return list;
    for (Task& task : std::exchange(list.tasks, {})) add_with_finish(std::move(task), list, limits);
    return list;
}

}  // namespace vgpu::ir
