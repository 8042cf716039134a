#include "ir/grids/merge.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "ir/base/errors.hpp"
#include "ir/grids/footing.hpp"
#include "ir/grids/stencil.hpp"
#include "ir/kernel/windows.hpp"
#include "ir/plan/timing.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

/// A stencil takes long to compile, so a plan must have a map with this many points, over all its runs.
constexpr std::int64_t least_work = 1 << 22;
/// A CPU launches cheaply, and has a smaller grid in its cache anyway.
constexpr std::int64_t least_points_on_cpu = 1 << 18;
constexpr std::int64_t least_points_on_gpu = 8;
constexpr std::size_t longest_run = 64;
constexpr double least_gain = 1.1;

/// The tasks from `first` up to `end`.
struct Run {
    std::size_t first;
    std::size_t end;
};

class Merger {
public:
    Merger(TaskList list, const Graph& graph, const Limits& limits)
        : list_(std::move(list)),
          last_use_(last_uses(graph)),
          tasks_(std::exchange(list_.tasks, {})),
          graph_(graph),
          limits_(limits) {}

    TaskList run() && {
        for (std::size_t first = 0; first < tasks_.size();) {
            const std::size_t longest = end_of_run(first);
            Run run{first, longest};
            while (trim(run) && !try_to_merge(run)) run.end = first + (run.end - first) * 2 / 3;
            // Most of a run that fails would fail again from its next task.
            const std::size_t end = run.end > first ? run.end : first + 1 + (longest - first) / 4;
            for (std::size_t k = run.end; k < std::min(end, tasks_.size()); ++k)
                list_.tasks.push_back(tasks_[k]);
            first = end;
        }
        drop_unused_fills();
        return std::move(list_);
    }

private:
    /// Unlike the plan's results, these count only what the caller cannot do without.
    std::vector<std::size_t> last_uses(const Graph& graph) const {
        std::vector<std::size_t> uses;
        for (const int task : list_.last_uses()) uses.push_back(std::max(task, 0));
        for (const Output& output : graph.outputs) {
            if (output.required) uses[list_.array_of[output.value]] = list_.tasks.size();
        }
        for (std::size_t input = 0; input < graph.donated.size(); ++input) {
            if (!graph.donated[input]) uses[input] = list_.tasks.size();
        }
        return uses;
    }

    /// A stencil takes the scalar in place of an array that is filled with it.
    bool is_fill(int id) const { return graph_[id].op == Op::scalar; }
    bool only_fills(const Task& task) const {
        return !task.values.empty() && std::ranges::all_of(task.values, [&](int id) { return is_fill(id); });
    }

    void drop_unused_fills() {
        const std::vector<std::size_t> uses = last_uses(graph_);
        std::vector<Task> tasks = std::exchange(list_.tasks, {});
        for (std::size_t now = 0; now < tasks.size(); ++now) {
            const auto is_unused = [&](int id) { return uses[list_.array_of[id]] == now; };
            if (!only_fills(tasks[now]) || !std::ranges::all_of(tasks[now].values, is_unused))
                list_.tasks.push_back(std::move(tasks[now]));
        }
    }

    bool is_total(int id) const {
        const Value& value = graph_[id];
        return value.op == Op::reduce && element_count(value.shape) == 1 &&
               element_count(graph_[value.operands[0]].shape) > most_planes;
    }
    const Shape& extent_of(int id) const { return graph_[is_total(id) ? graph_[id].operands[0] : id].shape; }
    bool is_needed_after(int id, const Run& run) const { return last_use_[list_.array_of[id]] >= run.end; }

    bool may_merge(const Task& task) const {
        const Step& step = task.step;
        if (task.loop >= 0 || task.values.empty() || only_fills(task) ||
            !step.launch.moving_extents.empty() || has_huge_buffer(step, limits_))
            return false;
        if (step.kernel.is<Map>())
            return std::ranges::none_of(task.values, [&](int id) { return graph_[id].motion.any(); });
        if (!step.kernel.is<Reduce>() && !step.kernel.is<Matmul>()) return false;
        const int rank = step.kernel.rank;
        return std::ranges::any_of(task.values, [&](int id) { return is_total(id); }) ||
               count_of(step.launch, rank - inner_rank_of(step.kernel), rank) <= most_terms;
    }

    bool lies_on_a_grid(int id) const {
        return std::ranges::any_of(
            grids_, [&](const Shape& grid) { return footing_of(extent_of(id), grid).has_value(); });
    }

    /// Goes on while tasks are on the first one's grid or far smaller, and need no total of the run.
    std::size_t end_of_run(std::size_t first) {
        if (!may_merge(tasks_[first])) return first;
        const Shape& shape = extent_of(tasks_[first].values.front());
        const std::int64_t least =
            limits_.gpu || limits_.tiles == TileUse::always ? least_points_on_gpu : least_points_on_cpu;
        if (element_count(shape) <= least) return first;
        grids_ = grids_for(std::span(&shape, 1));
        std::set<int> totals;
        std::size_t end = first;
        for (; end < std::min(tasks_.size(), first + longest_run) && may_merge(tasks_[end]); ++end) {
            const auto fits = [&](int id) {
                return lies_on_a_grid(id) ||
                       (!is_total(id) && 16 * element_count(graph_[id].shape) <= element_count(shape));
            };
            const Task& task = tasks_[end];
            if (!std::ranges::all_of(task.values, fits) ||
                std::ranges::any_of(task.step.buffers, [&](int array) { return totals.contains(array); }))
                break;
            for (const int id : task.values) {
                if (is_total(id)) totals.insert(list_.array_of[id]);
            }
        }
        return end;
    }

    std::vector<int> values_in(const Run& run) const {
        std::vector<int> values;
        for (std::size_t k = run.first; k < run.end; ++k)
            values.insert(values.end(), tasks_[k].values.begin(), tasks_[k].values.end());
        return values;
    }

    /// A value that is too small for the grid can be stored only if it takes nothing from the grid, as a
    /// clock does.
    bool can_store(int id, const Task& task) const {
        const auto is_small = [&](int array) { return list_.arrays[array].size <= most_planes; };
        return std::ranges::any_of(grids_, [&](const Shape& grid) {
            const auto footing = footing_of(extent_of(id), grid);
            return footing && (!footing->is_uniform() || std::ranges::all_of(task.step.buffers, is_small));
        });
    }

    /// Shortens a run until a stencil could store all that is needed of it. Says whether anything is left.
    bool trim(Run& run) const {
        const auto has_stray = [&](const Task& task) {
            return std::ranges::any_of(
                task.values, [&](int id) { return is_needed_after(id, run) && !can_store(id, task); });
        };
        while (std::ranges::any_of(std::span(tasks_).subspan(run.first, run.end - run.first), has_stray))
            --run.end;
        return run.end > run.first;
    }

    double time_unmerged(const Run& run) const {
        double time = 0;
        for (std::size_t now = run.first; now < run.end; ++now) {
            time += time_of(tasks_[now].step, limits_);
            for (const Edit& edit : tasks_[now].edits) {
                const auto copied = static_cast<double>(2 * list_.arrays[edit.from].bytes());
                if (last_use_[edit.from] > now) time += time_to_move(copied, limits_);
            }
        }
        return time;
    }

    /// What no stencil could beat: it must read the grids that the run reads, and write those that are
    /// needed.
    double time_at_best(const Run& run, const std::set<int>& made) const {
        std::set<int> arrays;
        for (std::size_t k = run.first; k < run.end; ++k) {
            for (const Edit& edit : tasks_[k].edits) arrays.insert(edit.from);
            arrays.insert(tasks_[k].step.buffers.begin(), tasks_[k].step.buffers.end());
        }
        double bytes = 0;
        for (const int array : arrays)
            bytes += made.contains(array) && last_use_[array] < run.end
                         ? 0
                         : static_cast<double>(list_.arrays[array].bytes());
        return time_to_move(bytes, limits_);
    }

    bool try_to_merge(const Run& run) {
        const std::vector<int> values = values_in(run);
        std::set<int> made;
        for (const int id : values) made.insert(list_.array_of[id]);
        const double time_to_beat = limits_.tiles == TileUse::always ? std::numeric_limits<double>::infinity()
                                                                     : time_unmerged(run) / least_gain;
        const bool is_alone = run.end == run.first + 1 && !rereads(tasks_[run.first].step.kernel);
        if (is_alone || time_at_best(run, made) >= time_to_beat) return false;

        GridRequest request{.graph = graph_, .array_of = list_.array_of};
        for (int id = 0; id < graph_.size(); ++id) {
            if (is_fill(id) || made.contains(request.array_of[id])) request.array_of[id] = -1;
        }
        for (const int id : values) {
            if (!is_needed_after(id, run)) continue;
            is_total(id) ? request.totals.push_back({id, list_.add_array(graph_[id].type, 1)})
                         : request.results.push_back({id, list_.array_of[id]});
        }
        if (request.results.empty() && request.totals.empty()) return false;
        auto planned = plan_stencil(request, list_.arrays, {}, 1, limits_);
        Step* const step = std::get_if<Step>(&planned);
        if (step == nullptr || time_of(*step, limits_) >= time_to_beat) return false;

        step->reason =
            fmt::format("{}. In {}, it does the work of {} kernel{}", tasks_[run.end - 1].step.reason,
                        describe_tiles(*step), run.end - run.first, run.end - run.first == 1 ? "" : "s");
        std::vector<Step> finishes;
        step->kernel.uses_workspace =
            !request.totals.empty() && fits_workspace(*step, 1, step->launch.groups, limits_);
        for (const auto& [id, partial] : request.totals) {
            if (step->kernel.uses_workspace) {
                std::ranges::replace(step->buffers, partial, list_.array_of[id]);
            } else {
                finishes.push_back(
                    finish_total(*step, partial, list_.array_of[id], graph_[id].combine, list_));
            }
        }
        list_.tasks.push_back({std::move(*step)});
        for (Step& finish : finishes) list_.tasks.push_back({std::move(finish)});
        std::erase_if(list_.results, [&](const Result& result) {
            return made.contains(result.buffer) && last_use_[result.buffer] < run.end;
        });
        return true;
    }

    TaskList list_;
    std::vector<std::size_t> last_use_;  ///< A task, for each array.
    std::vector<Task> tasks_;
    const Graph& graph_;
    const Limits& limits_;
    std::vector<Shape> grids_;  ///< Of the present run.
};

}  // namespace

TaskList merge_into_stencils(TaskList list, const Graph& graph, const Limits& limits, std::int64_t runs) {
    const auto repays = [&](const Task& task) {
        return task.loop < 0 && task.step.kernel.is<Map>() &&
               point_count(task.step.launch) >= least_work / runs;
    };
    if (limits.tiles == TileUse::never ||
        (limits.tiles == TileUse::if_faster && std::ranges::none_of(list.tasks, repays)))
        return list;
    return Merger(std::move(list), graph, limits).run();
}

}  // namespace vgpu::ir
