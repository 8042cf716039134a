#pragma once

#include <atomic>
#include <cstdint>

namespace vgpu::runtime {

/// The process's totals over all devices.
struct Counters {
    std::atomic<std::int64_t> dispatches = 0;
    std::atomic<std::int64_t> compiles = 0;
    std::atomic<std::int64_t> memory_hits = 0;
    std::atomic<std::int64_t> disk_hits = 0;
    std::atomic<std::int64_t> loops_traced = 0;  ///< By `iterate`, also where a gradient then unrolls them.
    std::atomic<std::int64_t> bytes_in_use = 0;
    std::atomic<std::int64_t> peak_bytes = 0;
};

inline Counters& counters() {
    static Counters totals;
    return totals;
}

}  // namespace vgpu::runtime
