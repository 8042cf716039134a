#include <algorithm>
#include <span>

#include "ir/plan/phases.hpp"

namespace vgpu::ir {
namespace {

constexpr std::size_t most_bodies = 4;
constexpr int most_totals = 6;  ///< Each takes shared memory.

using Tasks = std::span<const Task>;

/// The step that writes an array, or null.
const Step* writer_of(Tasks tasks, int array) {
    for (const Task& task : tasks) {
        const auto outputs = task.step.outputs();
        if (std::ranges::find(outputs, array) != outputs.end()) return &task.step;
    }
    return nullptr;
}

bool works_on_whole_rows(const Task& task, const Limits& limits) {
    const Step& step = task.step;
    if (step.loop || step.kernel.rank != 2 || !task.edits.empty() || !step.launch.moving_extents.empty() ||
        !step.launch.windows.empty())
        return false;
    if (step.kernel.is<Map>()) return !limits.gpu || !TiledMap::takes_over(step);
    const auto* reduce = step.kernel.as<Reduce>();
    return reduce != nullptr && reduce->inner_rank == 1 && !reduce->across && step.launch.chunks == 1;
}

/// Whether a step needs something of the earlier ones, and only its own row's totals and its own elements.
bool can_follow(Tasks earlier, const Step& step) {
    const Kernel& kernel = step.kernel;
    if (step.launch.extents != earlier.front().step.launch.extents) return false;
    for (const Statement& statement : kernel.body().statements) {
        if (statement.op == Op::gather && writer_of(earlier, step.buffers[statement.buffer]) != nullptr)
            return false;
    }
    bool depends = false;
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        const int buffer = kernel.accesses[k].buffer;
        const Step* writer = buffer < 0 ? nullptr : writer_of(earlier, step.buffers[buffer]);
        if (writer == nullptr) continue;
        const bool is_total = writer->kernel.is<Reduce>();
        const Affine own = is_total ? Affine{0, {1, 0}} : Affine{0, {step.launch.extents[1], 1}};
        if (step.launch.addresses[k] != own || (!is_total && bytes_of(kernel.buffers[buffer]) < 4))
            return false;
        depends = true;
    }
    return depends;
}

Step join(Tasks tasks, const TaskList& list) {
    Draft draft(Rows{}, Shape(tasks.front().step.launch.extents), list.arrays);
    for (const Task& task : tasks) {
        for (const int array : task.step.buffers) {
            if (writer_of(tasks, array) == nullptr) draft.read(array);
        }
    }
    for (const Task& task : tasks) {
        for (const Store& store : task.step.kernel.body().stores)
            draft.write(task.step.buffers[store.buffer]);
    }
    for (const Task& task : tasks) draft.add_body_of(task.step);
    draft.step.reason = tasks.back().step.reason;
    return std::move(draft.step);
}

bool fits(const Step& step, const Limits& limits) {
    std::int64_t totals = 0;
    for (const Body& body : step.kernel.bodies)
        totals += std::ranges::count_if(body.stores, &Store::is_total);
    return std::ssize(step.buffers) <= limits.buffers &&
           Bulk::of(step.kernel).within(Bulk::shared_limit(limits)) && totals <= most_totals;
}

/// How many of the first tasks can be one kernel.
std::size_t joinable(Tasks tasks, const TaskList& list, const Limits& limits) {
    if (!works_on_whole_rows(tasks[0], limits) || !tasks[0].step.kernel.is<Reduce>()) return 1;
    if (!limits.gpu && tasks[0].step.launch.extents[1] > Rows::longest_on_cpu) return 1;
    std::size_t count = 1;
    while (count < std::min(tasks.size(), most_bodies) && works_on_whole_rows(tasks[count], limits) &&
           can_follow(tasks.first(count), tasks[count].step) &&
           fits(join(tasks.first(count + 1), list), limits)) {
        ++count;
    }
    return count;
}

}  // namespace

TaskList fuse_rows(TaskList list, const Limits& limits) {
    std::vector<Task> tasks = std::exchange(list.tasks, {});
    for (std::span<Task> rest = tasks; !rest.empty();) {
        const std::size_t count = joinable(rest, list, limits);
        if (count == 1) {
            list.tasks.push_back(std::move(rest.front()));
        } else {
            list.tasks.push_back({join(rest.first(count), list)});
        }
        rest = rest.subspan(count);
    }
    return list;
}

}  // namespace vgpu::ir
