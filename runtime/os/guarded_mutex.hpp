#pragma once

#include <atomic>
#include <thread>

#include "ir/base/errors.hpp"
#include "runtime/os/mutex.hpp"

namespace vgpu::runtime {

/// A mutex that is held while the user's code may run. Where that code would deadlock on it, it throws.
class GuardedMutex {
public:
    void lock() {
        if (holder_.load(std::memory_order_relaxed) == std::this_thread::get_id())
            fail("the cpu function of a custom kernel cannot upload, evaluate or read arrays");
        mutex_.lock();
        holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }

    bool is_held() const { return holder_.load(std::memory_order_relaxed) != std::thread::id(); }

    void unlock() {
        holder_.store({}, std::memory_order_relaxed);
        mutex_.unlock();
    }

private:
    Mutex mutex_;
    std::atomic<std::thread::id> holder_;
};

}  // namespace vgpu::runtime
