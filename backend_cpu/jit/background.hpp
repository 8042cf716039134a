#pragma once

#include <atomic>
#include <functional>

namespace vgpu::cpu {

/// A task should end soon after `cancelled` is set, and must not throw.
using BackgroundTask = std::function<void(const std::atomic<bool>& cancelled)>;

/// Queues a task for the process's one background thread. At exit the running task is cancelled and awaited,
/// and the others are dropped. So are all tasks in a forked child.
void run_in_background(BackgroundTask task);

}  // namespace vgpu::cpu
