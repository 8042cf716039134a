#pragma once

#include <array>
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

/// Takes back what is counted during its life, which is work that the program did not ask for.
class Uncounted {
public:
    Uncounted() {
        for (std::size_t k = 0; k < totals.size(); ++k) before_[k] = counters().*totals[k];
    }
    Uncounted(const Uncounted&) = delete;
    Uncounted& operator=(const Uncounted&) = delete;
    ~Uncounted() {
        for (std::size_t k = 0; k < totals.size(); ++k) counters().*totals[k] = before_[k];
    }

private:
    static constexpr std::array totals{&Counters::dispatches, &Counters::compiles,     &Counters::memory_hits,
                                       &Counters::disk_hits,  &Counters::loops_traced, &Counters::peak_bytes};
    std::array<std::int64_t, totals.size()> before_{};
};

}  // namespace vgpu::runtime
