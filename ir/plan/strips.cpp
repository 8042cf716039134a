#include "ir/plan/strips.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/plan/pieces.hpp"

namespace vgpu::ir {
namespace {

constexpr int most_tasks_in_strips = 12;
constexpr std::int64_t fewest_strips = 4;
constexpr std::int64_t most_strips = 512;
/// How much larger a table is than what it is made from, and than what is kept of it.
constexpr std::int64_t least_growth = 4;

/// Tasks that may take one strip of rows at a time.
struct RowRun {
    std::vector<Step> steps;
    std::vector<Task> bystanders;  ///< The tasks among them that need none of their results.
    std::set<int> made;
    std::int64_t rows = 0;
    int end = 0;
};

class StripMaker {
public:
    StripMaker(TaskList list, const Graph& graph, const Limits& limits)
        : list_(std::move(list)), last_use_(list_.last_uses()), strip_bytes_(2 * limits.family.cache_bytes) {
        for (const Output& output : graph.outputs) {
            if (output.required)
                last_use_[list_.array_of[output.value]] = static_cast<int>(list_.tasks.size());
        }
        tasks_ = std::exchange(list_.tasks, {});
    }

    TaskList run() && {
        for (int now = 0; now < std::ssize(tasks_);) {
            const std::optional<RowRun> run = find_run(now);
            run ? add_strips(*run) : list_.tasks.push_back(std::move(tasks_[now]));
            now = run ? run->end : now + 1;
        }
        return std::move(list_);
    }

private:
    std::int64_t bytes(int array) const { return list_.arrays[array].bytes(); }
    std::int64_t row_length(int array, const RowRun& run) const {
        return list_.arrays[array].size / run.rows;
    }
    bool outlives(int array, const RowRun& run) const { return last_use_[array] >= run.end; }
    static bool reduces_rows_too(const Step& step) { return outer_shape(step).empty(); }

    static bool can_split(const Task& task) {
        const Kernel& kernel = task.step.kernel;
        return task.loop < 0 && task.edits.empty() && !moves(task.step.launch) &&
               (kernel.is<Map>() || kernel.is<Reduce>() || (kernel.is<Matmul>() && kernel.rank == 3));
    }

    /// Whether a step's first axis is the rows, and each row needs only its own part of what the run makes.
    bool goes_by_rows(const Step& step, const RowRun& run) const {
        if (step.launch.extents[0] % run.rows != 0) return false;
        const std::int64_t per_row = step.launch.extents[0] / run.rows;
        Launch one_row = step.launch;
        narrow(one_row, 0, 0, per_row);
        for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k) {
            const int buffer = step.kernel.accesses[k].buffer;
            if (buffer < 0 || !run.made.contains(step.buffers[buffer])) continue;
            const std::int64_t stride = one_row.addresses[k].strides[0] * per_row;
            const auto [least, greatest] = range_of(one_row.addresses[k], one_row);
            if (stride * run.rows != step.launch.buffer_sizes[buffer] || least < 0 || greatest >= stride)
                return false;
        }
        return step.kernel.bodies.empty() ||
               std::ranges::none_of(step.kernel.body().statements, [&](const Statement& statement) {
                   return statement.op == Op::gather && run.made.contains(step.buffers[statement.buffer]);
               });
    }

    std::optional<RowRun> find_run(int first) const {
        const Step& maker = tasks_[first].step;
        if (maker.buffers.empty() || bytes(maker.buffers.back()) < fewest_strips * strip_bytes_ ||
            !can_split(tasks_[first]))
            return std::nullopt;
        const std::int64_t small = bytes(maker.buffers.back()) / least_growth;
        const auto is_large = [&](int array) { return bytes(array) > small; };
        if (std::ranges::any_of(maker.inputs(), is_large)) return std::nullopt;

        RowRun run{.rows = maker.launch.extents[0], .end = first + 1};
        for (int now = first; now < run.end; ++now) {
            if (run.end > std::min(first + most_tasks_in_strips, static_cast<int>(tasks_.size())))
                return std::nullopt;
            const Task& task = tasks_[now];
            const auto is_made = [&](int array) { return run.made.contains(array); };
            if (now > first && std::ranges::none_of(task.step.buffers, is_made) &&
                std::ranges::none_of(task.edits, is_made, &Edit::from)) {
                run.bystanders.push_back(task);
                continue;
            }
            for (const int array : task.step.outputs()) {
                run.made.insert(array);
                if (is_large(array)) run.end = std::max(run.end, last_use_[array] + 1);
            }
            if (!can_split(task) || !goes_by_rows(task.step, run)) return std::nullopt;
            run.steps.push_back(task.step);
        }
        return run.rows >= fewest_strips ? std::optional(run) : std::nullopt;
    }

    void add_strips(const RowRun& run) {
        list_.tasks.insert(list_.tasks.end(), run.bystanders.begin(), run.bystanders.end());
        const std::int64_t strips =
            std::min(bytes(run.steps.front().buffers.back()) / strip_bytes_, most_strips);
        const std::int64_t height = round_up(ceil_div(run.rows, strips), run.rows > 16 * strips ? 4 : 1);
        for (std::int64_t first = 0; first < run.rows; first += height) {
            std::map<int, int> strip_of;
            for (const Step& step : run.steps)
                add_strip(step, run, first, std::min(height, run.rows - first), strip_of);
        }
        std::erase_if(list_.results, [&](const Result& result) {
            return run.made.contains(result.buffer) && !outlives(result.buffer, run);
        });
    }

    /// Each array that the run makes has one for the strip, which is copied to its place if it is needed
    /// later.
    void add_strip(Step step, const RowRun& run, std::int64_t first, std::int64_t rows,
                   std::map<int, int>& strip_of) {
        const std::int64_t per_row = step.launch.extents[0] / run.rows;
        const std::vector<int> wholes = step.buffers;
        narrow(step.launch, 0, first * per_row, rows * per_row);
        std::vector<Step> copies;
        for (int buffer = 0; buffer < std::ssize(wholes); ++buffer) {
            const int whole = wholes[buffer];
            if (!run.made.contains(whole)) continue;
            const Op combination = combination_across_rows(step, buffer);
            const std::int64_t start = combination != no_combination ? 0 : first * row_length(whole, run);
            const std::int64_t size = combination != no_combination ? 1 : rows * row_length(whole, run);
            if (!strip_of.contains(whole)) strip_of[whole] = list_.add_array(list_.arrays[whole].type, size);
            step.buffers[buffer] = strip_of[whole];
            step.launch.buffer_sizes[buffer] = size;
            for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k)
                step.launch.addresses[k].offset -= step.kernel.accesses[k].buffer == buffer ? start : 0;
            if (buffer >= step.kernel.input_count && outlives(whole, run))
                copies.push_back(merge_totals(list_, strip_of[whole], whole, {size}, {start, {1}},
                                              first == 0 ? no_combination : combination));
        }
        step.reason += ", for one strip of rows";
        list_.tasks.push_back({std::move(step)});
        for (Step& copy : copies) {
            copy.reason = "a strip's results must go to their place";
            list_.tasks.push_back({std::move(copy)});
        }
    }

    /// How the strips' values of a buffer combine, if it is a total over all rows.
    static Op combination_across_rows(const Step& step, int buffer) {
        if (!step.kernel.is<Reduce>() || !reduces_rows_too(step)) return no_combination;
        const auto& stores = step.kernel.body().stores;
        const auto store = std::ranges::find(stores, buffer, &Store::buffer);
        return store != stores.end() ? store->combine : no_combination;
    }

    TaskList list_;
    std::vector<int> last_use_;
    std::int64_t strip_bytes_;
    std::vector<Task> tasks_;
};

}  // namespace

TaskList split_into_strips(TaskList list, const Graph& graph, const Limits& limits) {
    return StripMaker(std::move(list), graph, limits).run();
}

}  // namespace vgpu::ir
