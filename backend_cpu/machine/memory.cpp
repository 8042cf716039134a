#include "backend_cpu/machine/memory.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>

#include "codegen/c/block.hpp"
#include "runtime/os/machine.hpp"

namespace vgpu::cpu {
namespace {

constexpr std::size_t page = 4 << 10;
constexpr std::size_t huge_page = 2 << 20;

bool is_huge(std::size_t bytes) { return bytes >= 2 * huge_page; }

/// Arrays that all started on a huge page would compete for the same sets of each cache.
std::size_t stagger(std::size_t bytes) {
    static std::atomic<std::size_t> turn = 0;
    return is_huge(bytes) ? turn++ % 16 * (page + 5 * cache_line) : 0;
}

std::byte* allocate(std::size_t bytes, std::size_t skipped) {
    const std::size_t padded = skipped + bytes + codegen::stream_slack;
    void* const data =
        padded < bytes ? nullptr : os::allocate_aligned(padded, is_huge(bytes) ? huge_page : cache_line);
    if (data == nullptr) {
        throw runtime::OutOfMemory(fmt::format("allocate: the CPU has no room for {} bytes", bytes));
    }
    if (is_huge(bytes)) os::prefer_huge_pages(data, padded);
    return static_cast<std::byte*>(data) + skipped;
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes)
    : skipped_(stagger(bytes)), data_(allocate(bytes, skipped_)), bytes_(bytes) {}

HostMemory::~HostMemory() {
    if (!borrowed_) std::free(data_ - skipped_);
}

}  // namespace vgpu::cpu
