#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vgpu::gl {

/// Decides where memory barriers go. GL orders nothing that a shader does to a buffer, and a software driver
/// hides a missing barrier, so this is kept apart from GL, where it can be tested.
class Hazards {
public:
    using Buffers = std::span<const std::uint32_t>;

    /// Records a dispatch, and says whether a storage barrier must come before it.
    bool before_dispatch(Buffers reads, Buffers writes);
    /// Records a copy to or from a buffer, and says whether a buffer-update barrier must come before it.
    bool before_copy();

private:
    // The buffers of the dispatches since the last storage barrier.
    std::vector<std::uint32_t> read_;
    std::vector<std::uint32_t> written_;
    bool dispatched_since_copy_ = false;
};

}  // namespace vgpu::gl
