#include "runtime/os/machine.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

namespace vgpu::os {
namespace {

utsname system_names() {
    utsname names{};
    uname(&names);
    return names;
}

}  // namespace

std::string architecture() {
    const utsname names = system_names();
    return &names.machine[0];
}

std::string system_description() {
    const utsname names = system_names();
    return fmt::format("{} {} {}", &names.sysname[0], &names.release[0], &names.machine[0]);
}

void set_variable(const char* name, const char* value) { setenv(name, value, 1); }
void unset_variable(const char* name) { unsetenv(name); }

std::int64_t memory_bytes() { return std::int64_t{sysconf(_SC_PHYS_PAGES)} * getpagesize(); }
std::int64_t last_level_cache_bytes() { return sysconf(_SC_LEVEL3_CACHE_SIZE); }

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
    void* memory = nullptr;
    return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

void prefer_huge_pages(void* memory, std::size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

}  // namespace vgpu::os
