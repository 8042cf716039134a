#include "backend_gl/process.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <vector>

#include "ir/base/errors.hpp"
#include "runtime/os/forks.hpp"
#include "runtime/os/processes.hpp"

namespace vgpu::gl {
namespace {

std::atomic<bool> exiting = false;

struct ExitActions {
    std::mutex mutex;
    std::vector<std::weak_ptr<std::function<void()>>> list;
};

ExitActions& exit_actions() {
    static auto* const actions = new ExitActions;  // Never destroyed: needed during exit.
    return *actions;
}

void begin_exit() {
    if (in_forked_child() || exiting.exchange(true)) return;
    const std::scoped_lock lock(exit_actions().mutex);
    for (const auto& entry : exit_actions().list) {
        if (const auto action = entry.lock()) (*action)();
    }
}

/// A forked child would hang in the exit code of NVIDIA's driver, which waits for threads that are gone.
void leave_if_forked(int status, void* /*unused*/) {
    if (!in_forked_child()) return;
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
    std::_Exit(status);
}

/// A driver registers exit handlers whenever it likes, even in the middle of a compile, and the latest run
/// first. Only the exiting thread's thread-local destructors are sure to come before them all.
struct MainThreadWatch {
    ~MainThreadWatch() { begin_exit(); }
};

[[maybe_unused]] const bool watching_main_thread = [] {
    if (!os::is_main_thread()) return false;
    thread_local const MainThreadWatch watch;
    return true;
}();

}  // namespace

bool in_forked_child() {
    static const std::uint32_t at_first = os::fork_count();
    return os::fork_count() != at_first;
}

bool drivers_are_alive() { return !in_forked_child() && !exiting.load(std::memory_order_relaxed); }

void require_living_drivers() {
    if (in_forked_child()) {
        fail(
            "a GPU cannot be used in a process that was forked after its first use: fork earlier, or use "
            "the device 'cpu' in the child");
    }
    if (exiting.load(std::memory_order_relaxed)) {
        fail(
            "a GPU cannot be used while the program exits, because its driver is shutting down: read the "
            "results before main returns");
    }
}

std::shared_ptr<void> before_exit(std::function<void()> action) {
    auto entry = std::make_shared<std::function<void()>>(std::move(action));
    const std::scoped_lock lock(exit_actions().mutex);
    std::erase_if(exit_actions().list, [](const auto& old) { return old.expired(); });
    exit_actions().list.push_back(entry);
    os::at_exit_with_status(leave_if_forked);  // After the driver's own handlers, so it runs before them.
    std::atexit(begin_exit);                   // For an exit from another thread than the main one.
    return entry;
}

}  // namespace vgpu::gl
