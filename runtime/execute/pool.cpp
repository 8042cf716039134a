#include "runtime/execute/pool.hpp"

#include <algorithm>

#include "runtime/inspect/counters.hpp"

namespace vgpu::runtime {
namespace {

constexpr std::size_t most_spares = 256;
/// How much more than the program's own peak the pool may hold, with what is in use.
constexpr std::int64_t slack_bytes = 64 << 20;

void count_bytes(std::int64_t change) {
    const std::int64_t now = counters().bytes_in_use.fetch_add(change, std::memory_order_relaxed) + change;
    std::int64_t peak = counters().peak_bytes.load(std::memory_order_relaxed);
    while (now > peak && !counters().peak_bytes.compare_exchange_weak(peak, now)) {
    }
}

}  // namespace

std::unique_ptr<Memory> Pool::take(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Memory> memory;
    // The newest is the likeliest to be in a cache.
    if (const auto spare = std::ranges::find(spares_.rbegin(), spares_.rend(), bytes, &Spare::bytes);
        spare != spares_.rend()) {
        memory = std::move(spare->memory);
        spares_.erase(std::next(spare).base());
        spare_bytes_ -= bytes;
    } else {
        memory = allocate(bytes);
    }
    used_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    count_bytes(bytes);
    return memory;
}

std::unique_ptr<Memory> Pool::allocate(std::int64_t bytes) {
    spares_.reserve(most_spares);  // So that giving back cannot fail.
    trim_to(std::max<std::int64_t>(0, peak_bytes_ - used_bytes_ - bytes) + slack_bytes);
    try {
        return backend_.allocate(bytes);
    } catch (const OutOfMemory&) {
        trim_to(0);
        return backend_.allocate(bytes);
    }
}

void Pool::give_back(std::unique_ptr<Memory> memory, std::int64_t bytes) noexcept {
    if (mutex_.abandoned()) return;
    const std::scoped_lock lock(mutex_);
    if (spares_.size() == most_spares) trim_to(spare_bytes_ - 1);
    spares_.push_back({std::move(memory), bytes});
    spare_bytes_ += bytes;
    used_bytes_ -= bytes;
    count_bytes(-bytes);
}

void Pool::trim_to(std::int64_t bytes) {
    auto kept = spares_.begin();
    for (; spare_bytes_ > bytes; ++kept) spare_bytes_ -= kept->bytes;
    spares_.erase(spares_.begin(), kept);
}

}  // namespace vgpu::runtime
