#include "backend_gl/progress.hpp"

#include <algorithm>
#include <thread>

namespace vgpu::gl {

void Progress::advance() {
    if (++count_ < nearest_target_) return;
    const std::scoped_lock lock(mutex_);
    nearest_target_ = no_target;
    reached_.notify_all();
}

bool Progress::poll(std::uint64_t target, std::chrono::microseconds patience) const {
    if (count_ >= target) return true;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (count_ < target) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::yield();  // The thread that we wait for may need this core.
    }
    return true;
}

void Progress::wait(std::uint64_t target) {
    if (poll(target, std::chrono::microseconds(500))) return;
    std::unique_lock lock(mutex_);
    reached_.wait(lock, [&] {
        // The target is published before the count is read, so `advance` cannot slip between the two.
        nearest_target_ = std::min(nearest_target_.load(), target);
        return count_ >= target;
    });
}

}  // namespace vgpu::gl
