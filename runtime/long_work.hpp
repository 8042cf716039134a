#pragma once

// Lets a program that embeds vgpu, such as an interpreter, know when a call turns from recording to work.

#include <atomic>

namespace vgpu::runtime {

struct LongWorkHooks {
    /// Called on the thread that is about to evaluate or to wait, often several times in one call.
    void (*begins)() = nullptr;
    /// Asked before each dispatch. If it says yes, the evaluation fails.
    bool (*is_interrupted)() = nullptr;
};

/// They must outlive all evaluations.
inline constinit std::atomic<const LongWorkHooks*> long_work_hooks = nullptr;

inline void announce_long_work() {
    if (const LongWorkHooks* const hooks = long_work_hooks.load(std::memory_order_acquire)) hooks->begins();
}

inline bool is_interrupted() {
    const LongWorkHooks* const hooks = long_work_hooks.load(std::memory_order_acquire);
    return hooks != nullptr && hooks->is_interrupted();
}

}  // namespace vgpu::runtime
