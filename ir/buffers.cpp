#include "ir/buffers.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "ir/tasks.hpp"

namespace vgpu::ir {
namespace {

constexpr int forever = std::numeric_limits<int>::max();

class Assigner {
public:
    Assigner(Schedule schedule, const std::vector<bool>& donated, const Limits& limits)
        : schedule_(std::move(schedule)),
          limits_(limits),
          buffer_of_(schedule_.arrays.size(), -1),
          last_use_(schedule_.arrays.size(), -1) {
        for (int now = 0; now < std::ssize(schedule_.tasks); ++now) {
            for (const int array : schedule_.tasks[now].step.buffers) last_use_[array] = now;
            for (const Edit& edit : schedule_.tasks[now].edits) last_use_[edit.from] = now;
        }
        for (const Result& result : schedule_.results) last_use_[result.buffer] = forever;
        plan_.input_count = static_cast<int>(donated.size());
        for (int array = 0; array < plan_.input_count; ++array) {
            buffer_of(array);
            if (!donated[array]) last_use_[array] = forever;
        }
    }

    Plan run() && {
        for (int array = 0; array < plan_.input_count; ++array) release_if_done(array, -1);
        for (int now = 0; now < std::ssize(schedule_.tasks); ++now) assign(schedule_.tasks[now], now);
        for (const Result& result : schedule_.results)
            plan_.results.push_back({buffer_of(result.buffer), result.target});
        return std::move(plan_);
    }

private:
    std::int64_t bytes(int array) const { return schedule_.arrays[array].bytes(); }

    int buffer_of(int array) {
        int& buffer = buffer_of_[array];
        if (buffer >= 0) return buffer;
        if (const auto spare = spare_.find(bytes(array)); spare != spare_.end())
            return buffer = spare_.extract(spare).mapped();
        plan_.buffer_bytes.push_back(bytes(array));
        return buffer = static_cast<int>(plan_.buffer_bytes.size()) - 1;
    }

    void hand_on(int from, int to) {
        buffer_of_[to] = buffer_of(from);
        last_use_[from] = forever;  // So that it is neither handed on again nor released.
    }

    void release_if_done(int array, int now) {
        if (last_use_[array] != now) return;
        spare_.emplace(bytes(array), buffer_of_[array]);
        last_use_[array] = forever;
    }

    void assign(Task& task, int now) {
        const std::vector<int> arrays = task.step.buffers;
        for (const Edit& edit : task.edits) {
            const bool is_read = std::ranges::find(arrays, edit.from) != arrays.end();
            if (last_use_[edit.from] == now && (edit.safe_to_read || !is_read)) {
                hand_on(edit.from, edit.to);
            } else {
                plan_.steps.push_back(
                    copy_step(buffer_of(edit.from), buffer_of(edit.to), bytes(edit.to), limits_));
            }
        }
        const auto dying = std::ranges::find_if(task.expendable, [&](int array) {
            return last_use_[array] == now && bytes(array) == bytes(arrays.back());
        });
        if (dying != task.expendable.end()) hand_on(*dying, arrays.back());

        for (int& array : task.step.buffers) array = buffer_of(array);
        plan_.steps.push_back(std::move(task.step));
        for (const int array : arrays) release_if_done(array, now);
        for (const Edit& edit : task.edits) release_if_done(edit.from, now);
    }

    Schedule schedule_;
    const Limits& limits_;
    Plan plan_;
    std::vector<int> buffer_of_;
    std::vector<int> last_use_;
    std::multimap<std::int64_t, int> spare_;
};

}  // namespace

Plan assign_buffers(Schedule schedule, const std::vector<bool>& donated, const Limits& limits) {
    return Assigner(std::move(schedule), donated, limits).run();
}

}  // namespace vgpu::ir
