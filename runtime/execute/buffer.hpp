#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ir/base/errors.hpp"
#include "ir/graph/node.hpp"
#include "runtime/execute/pool.hpp"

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
    std::vector<std::int64_t> elements;  ///< If there are few enough to pick planes.
};

/// Memory on loan from a pool, or from the application.
class Allocation {
public:
    Allocation(Pool& pool, std::int64_t bytes) : pool_(&pool), memory_(pool.take(bytes)), bytes_(bytes) {}
    Allocation(std::unique_ptr<Memory> borrowed, std::int64_t bytes)
        : memory_(std::move(borrowed)), bytes_(bytes) {}
    Allocation(Allocation&&) noexcept = default;
    Allocation& operator=(Allocation&& other) noexcept {
        std::swap(pool_, other.pool_);
        std::swap(memory_, other.memory_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Allocation() {
        if (memory_ && !is_borrowed()) pool_->give_back(std::move(memory_), bytes_);
    }

    Memory& memory() const { return *memory_; }
    std::int64_t bytes() const { return bytes_; }
    bool is_borrowed() const { return pool_ == nullptr; }

private:
    Pool* pool_ = nullptr;
    std::unique_ptr<Memory> memory_;
    std::int64_t bytes_;
};

/// Keeps an array's memory as it is, while the application looks at it.
struct Loan {
    ir::NodeRef node;              ///< So that no evaluation overwrites it.
    std::vector<Allocation> left;  ///< What the array has since moved out of, kept from the pool.
};

/// The storage of an evaluated array.
struct Buffer final : ir::Storage {
    Buffer(Executor& executor, Allocation memory) : home(&executor), allocation(std::move(memory)) {}

    /// Throws if the elements are lost.
    Executor& holder() const {
        if (home == nullptr)
            fail("borrow: this array needs borrowed elements that could not be copied when the borrow ended");
        return *home;
    }

    Executor* home;  ///< That of the array's device, or of its fallback. Null if the elements are lost.
    Allocation allocation;
    Origin origin;
    std::optional<ValueRange> range;
    std::weak_ptr<Loan> loan;
    /// How much tiny work has taken parts of it, and a hash of the last: see host/survey.hpp.
    std::int64_t picks = 0;
    std::uint64_t last_picker = 0;
    bool is_in_tiny_work = false;  ///< An evaluation without a plan has used or made it.
    bool spoiled = false;          ///< An evaluation that was free to overwrite it failed half way.
};

inline Buffer& buffer_of(const ir::Node& evaluated) { return static_cast<Buffer&>(*evaluated.storage); }

}  // namespace vgpu::runtime
