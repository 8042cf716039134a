#include "backend_cpu/jit/background.hpp"

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

#include "backend_cpu/machine/threads.hpp"

namespace vgpu::cpu {
namespace {

class Worker {
public:
    /// Never destroyed, since global arrays may be evaluated after the thread has ended.
    static Worker& instance() {
        static Worker* const worker = [] {
            auto* const created = new Worker;
            std::atexit([] {
                if (!is_forked_child()) instance().stop();
            });
            return created;
        }();
        return *worker;
    }

    void add(BackgroundTask task) {
        const std::lock_guard lock(mutex_);
        tasks_.push_back(std::move(task));
        changed_.notify_one();
    }

private:
    void stop() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
            changed_.notify_one();
        }
        thread_.join();
    }

    /// Waits for a task. Gives an empty one when it is time to stop.
    BackgroundTask next() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
        if (stopping_) return {};
        BackgroundTask task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<BackgroundTask> tasks_;
    std::atomic<bool> stopping_ = false;
    std::thread thread_{[this] {
        while (const BackgroundTask task = next()) task(stopping_);
    }};
};

}  // namespace

void run_in_background(BackgroundTask task) {
    if (!is_forked_child()) Worker::instance().add(std::move(task));
}

}  // namespace vgpu::cpu
