#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace vgpu::runtime {

/// A mutex that cannot hang a forked child. If another thread was using it during the fork, that thread is
/// gone and its work is half done, so `lock` throws. Making `fork` wait instead would stall the parent for as
/// long as an evaluation takes.
class Mutex {
public:
    void lock();
    void unlock();
    /// Whether `lock` would throw.
    bool abandoned() const;

private:
    std::mutex mutex_;
    /// The threads that hold the mutex or wait for it, and in the upper half their process's generation.
    std::atomic<std::uint64_t> users_ = 0;
};

}  // namespace vgpu::runtime
