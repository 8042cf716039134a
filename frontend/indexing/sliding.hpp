#pragma once

#include <optional>

#include "frontend/loops/open_loop.hpp"

namespace vgpu::frontend {

/// A slice whose starts go up or down steadily with the step of a loop, as in a(t + 1) or a(n - 1 - t).
class SlidingSlice {
public:
    explicit SlidingSlice(const Array& source) : source_(source) {}

    /// Takes the start of `length` elements along an axis. Says whether it slides, and is in range in every
    /// step.
    bool add_start(const Array& start, int axis, std::int64_t length);
    /// The positions in the source of a view with those starts. They need no check on the device.
    Array positions(const Shape& shape, const ir::AxisMap& map) const;

private:
    const Array& source_;
    const OpenLoop* loop_ = nullptr;
    ir::PerAxis firsts_{};
    ir::PerAxis rates_{};
};

}  // namespace vgpu::frontend
