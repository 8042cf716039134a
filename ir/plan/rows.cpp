#include <algorithm>
#include <map>
#include <span>

#include "ir/kernel/geometry.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/plan/phases.hpp"

namespace vgpu::ir {
namespace {

constexpr std::size_t most_phases = 4;
constexpr int most_totals = 6;        ///< Each takes shared memory.
constexpr std::size_t most_kept = 2;  ///< Each takes registers.

using Tasks = std::span<const Task>;

/// The step that writes an array, or null.
const Step* writer_of(Tasks tasks, int array) {
    for (const Task& task : tasks) {
        const auto outputs = std::span(task.step.buffers).subspan(task.step.kernel.input_count);
        if (std::ranges::find(outputs, array) != outputs.end()) return &task.step;
    }
    return nullptr;
}

bool works_on_whole_rows(const Task& task) {
    const Kernel& kernel = task.step.kernel;
    if (task.step.loop || kernel.rank != 2 || !task.edits.empty()) return false;
    if (kernel.kind == KernelKind::map) return kernel.tiled_axis < 0;
    return kernel.kind == KernelKind::reduce && kernel.inner_rank == 1 && !kernel.across &&
           task.step.launch.chunks == 1;
}

/// Whether a step needs something of the earlier ones, and only its own row's totals and its own elements.
bool can_follow(Tasks earlier, const Step& step) {
    const Kernel& kernel = step.kernel;
    if (step.launch.extents != earlier.front().step.launch.extents) return false;
    for (const Statement& statement : kernel.body) {
        if (statement.op == Op::gather && writer_of(earlier, step.buffers[statement.ref]) != nullptr)
            return false;
    }
    bool depends = false;
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        const int buffer = kernel.accesses[k].buffer;
        const Step* writer = buffer < 0 ? nullptr : writer_of(earlier, step.buffers[buffer]);
        if (writer == nullptr) continue;
        const bool is_total = writer->kernel.kind == KernelKind::reduce;
        const Affine own = is_total ? Affine{0, {1, 0}} : Affine{0, {step.launch.extents[1], 1}};
        if (step.launch.addresses[k] != own || (!is_total && bytes_of(kernel.buffers[buffer]) < 4))
            return false;
        depends = true;
    }
    return depends;
}

Step join(Tasks tasks, const Schedule& schedule) {
    Draft draft(KernelKind::rows, Shape(tasks.front().step.launch.extents), schedule.arrays);
    for (const Task& task : tasks) {
        for (const int array : task.step.buffers) {
            if (writer_of(tasks, array) == nullptr) draft.read(array);
        }
    }
    for (const Task& task : tasks) {
        for (const Store& store : task.step.kernel.stores) draft.write(task.step.buffers[store.buffer]);
    }
    for (const Task& task : tasks) draft.add_phase(task.step);
    draft.step.kernel.rank = 2;
    draft.step.kernel.inner_rank = 1;
    draft.step.reason = tasks.back().step.reason;
    return std::move(draft.step);
}

/// Lets later phases take values that earlier ones have reduced, such as the exponential in a softmax.
void keep_reduced_values(Kernel& kernel, const Limits& limits) {
    // A GPU would wait for a second load, while a CPU has the row in its cache.
    const int least_cost = limits.gpu ? 0 : info(Op::exp).cost;
    std::vector<Statement> distinct;
    std::map<int, int> kept;  // From a place in `distinct` to the buffer of its total.
    for (Kernel& phase : kernel.phases) {
        std::vector<int> numbers;
        for (Statement& statement : phase.body) {
            Statement common = statement;
            renumber_operands(common, numbers);
            if (const auto term = kept.find(numbers.emplace_back(intern(distinct, common)));
                term != kept.end())
                statement = {.op = Op::term, .type = statement.type, .ref = term->second};
        }
        for (const Store& store : phase.stores) {
            const Statement& value = phase.body[store.value];
            if (kept.size() < most_kept && phase.kind == KernelKind::reduce && value.type == float32 &&
                info(value.op).cost >= least_cost)
                kept.emplace(numbers[store.value], store.buffer);
        }
        drop_dead_statements(phase);
    }
}

bool fits(const Step& step, const Limits& limits) {
    Bulk bulk;
    int totals = 0;
    for (const Kernel& phase : step.kernel.phases) {
        for (const Statement& statement : phase.body) bulk = bulk + Bulk::of(statement.op, step.kernel.rank);
        totals += phase.kind == KernelKind::reduce ? static_cast<int>(phase.stores.size()) : 0;
    }
    return std::ssize(step.buffers) <= limits.buffers && bulk.within(Bulk::shared_limit()) &&
           totals <= most_totals;
}

/// How many of the first tasks can be one kernel.
std::size_t joinable(Tasks tasks, const Schedule& schedule, const Limits& limits) {
    if (!works_on_whole_rows(tasks[0]) || tasks[0].step.kernel.kind != KernelKind::reduce) return 1;
    if (!limits.gpu && tasks[0].step.launch.extents[1] > longest_cpu_row) return 1;
    std::size_t count = 1;
    while (count < std::min(tasks.size(), most_phases) && works_on_whole_rows(tasks[count]) &&
           can_follow(tasks.first(count), tasks[count].step) &&
           fits(join(tasks.first(count + 1), schedule), limits)) {
        ++count;
    }
    return count;
}

}  // namespace

Schedule fuse_rows(Schedule schedule, const Limits& limits) {
    std::vector<Task> tasks = std::exchange(schedule.tasks, {});
    for (std::span<Task> rest = tasks; !rest.empty();) {
        const std::size_t count = joinable(rest, schedule, limits);
        if (count == 1) {
            schedule.tasks.push_back(std::move(rest.front()));
        } else {
            Step step = join(rest.first(count), schedule);
            if (limits.gpu) share_out(step, limits);
            if (step.launch.run == 1) keep_reduced_values(step.kernel, limits);
            classify_accesses(step);
            for (Kernel& phase : step.kernel.phases) {
                phase.buffers = step.kernel.buffers;
                phase.accesses = step.kernel.accesses;
            }
            schedule.tasks.push_back({std::move(step)});
        }
        rest = rest.subspan(count);
    }
    return schedule;
}

}  // namespace vgpu::ir
