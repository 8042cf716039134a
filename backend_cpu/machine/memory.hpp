#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>

#include "runtime/execute/backend.hpp"

namespace vgpu::cpu {

inline constexpr std::size_t cache_line = 64;

/// Bytes that start on a cache line, followed by the slack that a block function may read, or else
/// the application's bytes, which have neither.
class HostMemory final : public runtime::Memory {
public:
    explicit HostMemory(std::size_t bytes);
    explicit HostMemory(std::span<const std::byte> borrowed)
        : data_(const_cast<std::byte*>(borrowed.data())), bytes_(borrowed.size()), borrowed_(true) {}
    HostMemory(const HostMemory&) = delete;
    HostMemory& operator=(const HostMemory&) = delete;
    ~HostMemory() override;

    std::byte* data() const { return data_; }
    std::size_t bytes() const { return bytes_; }
    bool is_borrowed() const { return borrowed_; }

private:
    std::size_t skipped_ = 0;  ///< The bytes of the allocation before the data.
    std::byte* data_;
    std::size_t bytes_;
    bool borrowed_ = false;
};

/// Short-lived memory, cut from an area that its thread keeps, and from the heap if that runs out.
class Scratch {
public:
    explicit Scratch(std::span<std::byte> area) : resource_(area.data(), area.size()) {}

    /// Bytes that hold anything and start on a cache line.
    std::byte* bytes(std::size_t count) {
        return static_cast<std::byte*>(resource_.allocate(count, cache_line));
    }

    template <class T>
    std::span<T> array(std::size_t count) {
        static_assert(std::is_trivially_destructible_v<T>);
        T* const first = std::pmr::polymorphic_allocator<T>(&resource_).allocate(count);
        std::uninitialized_default_construct_n(first, count);
        return {first, count};
    }

private:
    std::pmr::monotonic_buffer_resource resource_;
};

}  // namespace vgpu::cpu
