#include "runtime/os/mutex.hpp"

#include "ir/base/errors.hpp"
#include "runtime/os/forks.hpp"

namespace vgpu::runtime {
namespace {

constexpr std::uint64_t one_generation = std::uint64_t{1} << 32;

std::uint64_t generation() { return os::fork_count() * one_generation; }

std::uint64_t count_of(std::uint64_t users) { return users % one_generation; }

bool are_gone(std::uint64_t users) { return count_of(users) != 0 && users - count_of(users) != generation(); }

}  // namespace

void Mutex::lock() {
    std::uint64_t users = users_.load(std::memory_order_relaxed);
    do {
        if (are_gone(users)) {
            fail(
                "this process was forked while another thread was using the device, which left its work half "
                "done: fork while no other thread uses arrays");
        }
    } while (!users_.compare_exchange_weak(users, generation() + count_of(users) + 1));
    mutex_.lock();
}

void Mutex::unlock() {
    mutex_.unlock();
    --users_;
}

bool Mutex::abandoned() const { return are_gone(users_.load(std::memory_order_relaxed)); }

}  // namespace vgpu::runtime
