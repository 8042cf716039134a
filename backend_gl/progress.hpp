#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <limits>
#include <mutex>

namespace vgpu::gl {

/// A count that one thread at a time raises and others wait for. Raising it enters the kernel only to wake a
/// sleeper whose target it has reached.
class alignas(64) Progress {
public:
    std::uint64_t count() const { return count_.load(); }
    void advance();

    /// Polls for a while, which sees progress much sooner than a sleeper would. Says whether it came.
    bool poll(std::uint64_t target, std::chrono::microseconds patience) const;
    /// Polls briefly, and then sleeps.
    void wait(std::uint64_t target);

private:
    static constexpr std::uint64_t no_target = std::numeric_limits<std::uint64_t>::max();

    std::atomic<std::uint64_t> count_ = 0;
    std::atomic<std::uint64_t> nearest_target_ = no_target;  ///< Among the sleepers.
    std::mutex mutex_;
    std::condition_variable reached_;
};

}  // namespace vgpu::gl
