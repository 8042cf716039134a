#include "runtime/forks.hpp"

#include <pthread.h>

namespace vgpu::runtime {

std::uint32_t fork_count() {
    static std::uint32_t forks = 0;  // It changes only while the process has one thread.
    [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks;
}

}  // namespace vgpu::runtime
