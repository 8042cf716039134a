#include "ir/plan/buffers.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "ir/plan/tasks.hpp"

namespace vgpu::ir {
namespace {

constexpr int forever = std::numeric_limits<int>::max();

/// The size of buffer for each size of array. Arrays that shrink or grow step by step can then share a few
/// buffers. Inputs and results outlive the plan, so their sizes stay exact.
std::map<std::int64_t, std::int64_t> size_classes(const TaskList& list, std::size_t input_count) {
    std::map<std::int64_t, std::int64_t> classes;
    for (const Stored& array : list.arrays) classes[array.bytes()] = 0;
    const auto keep_exact = [&](const Stored& array) { classes[array.bytes()] = array.bytes(); };
    std::for_each_n(list.arrays.begin(), input_count, keep_exact);
    for (const Result& result : list.results) keep_exact(list.arrays[result.buffer]);
    std::int64_t larger = 0;
    for (auto entry = classes.rbegin(); entry != classes.rend(); ++entry) {
        auto& [bytes, buffer_bytes] = *entry;
        if (buffer_bytes == 0) buffer_bytes = bytes <= larger && 3 * bytes > 2 * larger ? larger : bytes;
        larger = buffer_bytes;
    }
    return classes;
}

class Assigner {
public:
    Assigner(TaskList list, const std::vector<bool>& donated, const Limits& limits)
        : list_(std::move(list)),
          limits_(limits),
          size_classes_(size_classes(list_, donated.size())),
          buffer_of_(list_.arrays.size(), -1),
          last_use_(list_.last_uses()) {
        for (const Result& result : list_.results) last_use_[result.buffer] = forever;
        plan_.input_count = static_cast<int>(donated.size());
        for (int array = 0; array < plan_.input_count; ++array) {
            buffer_of(array);
            if (!donated[array]) last_use_[array] = forever;
        }
    }

    Plan run() && {
        for (int array = 0; array < plan_.input_count; ++array) release_if_done(array, -1);
        for (int now = 0; now < std::ssize(list_.tasks); ++now) assign(list_.tasks[now], now);
        for (const Result& result : list_.results)
            plan_.results.push_back({buffer_of(result.buffer), result.target});
        return std::move(plan_);
    }

private:
    std::int64_t bytes(int array) const { return list_.arrays[array].bytes(); }
    std::int64_t buffer_bytes(int array) const { return size_classes_.at(bytes(array)); }

    int buffer_of(int array) {
        int& buffer = buffer_of_[array];
        if (buffer >= 0) return buffer;
        if (const auto spare = spare_.find(buffer_bytes(array)); spare != spare_.end())
            return buffer = spare_.extract(spare).mapped();
        plan_.buffer_bytes.push_back(buffer_bytes(array));
        return buffer = static_cast<int>(plan_.buffer_bytes.size()) - 1;
    }

    void hand_on(int from, int to) {
        buffer_of_[to] = buffer_of(from);
        last_use_[from] = forever;  // So that it is neither handed on again nor released.
    }

    void release_if_done(int array, int now) {
        if (last_use_[array] != now) return;
        spare_.emplace(buffer_bytes(array), buffer_of_[array]);
        last_use_[array] = forever;
    }

    void assign(Task& task, int now) {
        const std::vector<int> arrays = task.step.buffers;
        for (const Edit& edit : task.edits) {
            const bool is_read = std::ranges::find(arrays, edit.from) != arrays.end();
            if (last_use_[edit.from] == now && (edit.safe_to_read || !is_read)) {
                hand_on(edit.from, edit.to);
            } else {
                const int from = buffer_of(edit.from);
                add_copy(plan_, from, buffer_of(edit.to), bytes(edit.to), limits_);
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

    TaskList list_;
    const Limits& limits_;
    std::map<std::int64_t, std::int64_t> size_classes_;
    Plan plan_;
    std::vector<int> buffer_of_;
    std::vector<int> last_use_;
    std::multimap<std::int64_t, int> spare_;
};

}  // namespace

Plan assign_buffers(TaskList list, const std::vector<bool>& donated, const Limits& limits) {
    return Assigner(std::move(list), donated, limits).run();
}

}  // namespace vgpu::ir
