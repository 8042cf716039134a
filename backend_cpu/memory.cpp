#include "backend_cpu/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdlib>

#include "codegen/block.hpp"

namespace vgpu::cpu {
namespace {

constexpr std::size_t huge_page = 2 << 20;

std::byte* allocate(std::size_t bytes) {
    const bool huge = bytes >= 2 * huge_page;
    const std::size_t padded = bytes + codegen::stream_slack;
    void* data = nullptr;
    if (padded < bytes || posix_memalign(&data, huge ? huge_page : cache_line, padded) != 0) {
        throw runtime::OutOfMemory(fmt::format("allocate: the CPU has no room for {} bytes", bytes));
    }
    if (huge) madvise(data, bytes, MADV_HUGEPAGE);  // Only advice: it halves the cost of the first touch.
    return static_cast<std::byte*>(data);
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes) : data_(allocate(bytes)), bytes_(bytes) {}

HostMemory::~HostMemory() {
    if (!borrowed_) std::free(data_);
}

}  // namespace vgpu::cpu
