#include "backend_cpu/machine/threads.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "ir/base/types.hpp"
#include "runtime/os/forks.hpp"

namespace vgpu::cpu {
namespace {

/// The simple instructions that repay handing them to another thread: some ten microseconds' worth.
constexpr std::int64_t task_cost = std::int64_t{1} << 20;
constexpr std::size_t scratch_bytes = std::size_t{4} << 20;

int thread_count(int limit) {
    if (is_forked_child()) return 1;  // Asking also starts the watch, before any thread exists.
    const int all = tbb::this_task_arena::max_concurrency();
    return limit > 0 ? std::min(limit, all) : all;
}

}  // namespace

bool is_forked_child() {
    static const std::uint32_t at_first = os::fork_count();
    return os::fork_count() != at_first;
}

struct Threads::State {
    explicit State(int threads) : count(threads), arena(threads), areas(threads * scratch_bytes) {}

    void run(int thread, std::int64_t begin, std::int64_t end, const RangeBody& body) const {
        Scratch scratch({areas.data() + thread * scratch_bytes, scratch_bytes});
        body(begin, end, scratch);
    }

    int count;
    tbb::task_arena arena;
    HostMemory areas;
};

Threads::Threads(int limit) : state_(std::make_unique<State>(thread_count(limit))) {}

Threads::~Threads() {
    // In a child, the arena's locks may belong to threads that no longer exist.
    if (is_forked_child()) [[maybe_unused]]
        const State* abandoned = state_.release();
}

int Threads::count() const { return is_forked_child() ? 1 : state_->count; }

void Threads::share_out(std::int64_t items, std::int64_t cost, const RangeBody& body) {
    const std::int64_t grain = ir::ceil_div(task_cost, std::max<std::int64_t>(cost, 1));
    if (count() == 1 || items < 2 * grain) return state_->run(0, 0, items, body);
    state_->arena.execute([&] {
        tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, items, grain), [&](const auto& range) {
            state_->run(tbb::this_task_arena::current_thread_index(), range.begin(), range.end(), body);
        });
    });
}

}  // namespace vgpu::cpu
