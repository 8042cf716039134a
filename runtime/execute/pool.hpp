#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/execute/backend.hpp"
#include "runtime/os/mutex.hpp"

namespace vgpu::runtime {

/// Keeps freed memory for the next allocation of its size, since each step of a solver has the same sizes.
class Pool {
public:
    explicit Pool(Backend& backend) : backend_(backend) {}

    /// The caller has the back end to itself.
    std::unique_ptr<Memory> take(std::int64_t bytes);
    /// Any thread may call this at any time.
    void give_back(std::unique_ptr<Memory> memory, std::int64_t bytes) noexcept;

private:
    struct Spare {
        std::unique_ptr<Memory> memory;
        std::int64_t bytes;
    };

    std::unique_ptr<Memory> allocate(std::int64_t bytes);
    void trim_to(std::int64_t bytes);

    Backend& backend_;
    Mutex mutex_;
    std::vector<Spare> spares_;  ///< The oldest first.
    std::int64_t spare_bytes_ = 0;
    std::int64_t used_bytes_ = 0;
    std::int64_t peak_bytes_ = 0;
};

}  // namespace vgpu::runtime
