#include "runtime/os/forks.hpp"

#include <pthread.h>

#include "ir/graph/roster.hpp"

namespace vgpu::os {

std::uint32_t fork_count() {
    static std::uint32_t forks = 0;  // It changes only while the process has one thread.
    [[maybe_unused]] static const int watching = pthread_atfork(ir::lock_rosters, ir::unlock_rosters, [] {
        ++forks;
        ir::unlock_rosters();
    });
    return forks;
}

}  // namespace vgpu::os
