#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ir/node.hpp"
#include "runtime/pool.hpp"

namespace vgpu::runtime {

class Executor;
struct Evaluation;
struct Names;

/// The work that produced an array, kept to be shown.
struct Origin {
    std::shared_ptr<const Evaluation> evaluation;  ///< Null for uploaded data.
    std::shared_ptr<const Names> names;            ///< Null if no array had one.
    int position = 0;                              ///< Of the array, in the evaluation's trace.
};

/// The least and the greatest element of an integer array.
struct ValueRange {
    std::int64_t least = 0;
    std::int64_t greatest = 0;
};

/// Memory on loan from a pool.
class Allocation {
public:
    Allocation(Pool& pool, std::int64_t bytes) : pool_(&pool), memory_(pool.take(bytes)), bytes_(bytes) {}
    Allocation(Allocation&&) noexcept = default;
    Allocation& operator=(Allocation&& other) noexcept {
        std::swap(pool_, other.pool_);
        std::swap(memory_, other.memory_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Allocation() {
        if (memory_) pool_->give_back(std::move(memory_), bytes_);
    }

    Memory& memory() const { return *memory_; }
    std::int64_t bytes() const { return bytes_; }

private:
    Pool* pool_;
    std::unique_ptr<Memory> memory_;
    std::int64_t bytes_;
};

/// The storage of an evaluated array.
struct Buffer final : ir::Storage {
    Buffer(Executor& executor, Allocation memory) : home(&executor), allocation(std::move(memory)) {}

    Executor* home;  ///< That of the array's device, or of its fallback.
    Allocation allocation;
    Origin origin;
    std::optional<ValueRange> range;
    bool spoiled = false;  ///< An evaluation that was free to overwrite it failed half way.
};

}  // namespace vgpu::runtime
