#pragma once

#include <array>
#include <cstdint>

#include "ir/kernel/launch.hpp"

namespace vgpu::cpu {

/// The most points that a block holds.
inline constexpr std::int64_t block_points = 4096;

/// A box of a kernel's domain, with an order for its points: the order of the elements in its streams.
struct Block {
    struct Span {
        int axis;
        int extent;

        friend bool operator==(const Span&, const Span&) = default;
    };

    ir::PerAxis origin{};
    /// The axes along which the block has more than one point, the slowest first.
    std::array<Span, max_ndim> spans{};
    int rank = 0;
    int count = 1;  ///< Of points.

    void add_span(int axis, int extent) {
        if (extent > 1) spans[rank++] = {axis, extent};
        count *= extent;
    }
};

/// The block that holds a copy of `fast` for each point of `slow`. The two must come from different axes.
Block nest(const Block& slow, const Block& fast);

/// The whole of a launch's domain.
ir::Box domain_of(const ir::Launch& launch);

/// Cuts the axes [first_axis, end_axis) of a box into blocks, numbered in row-major order.
class Tiling {
public:
    /// A block has at most `capacity` points, and at most `width` along the last axis. If the width sets no
    /// limit, each block's points are consecutive in row-major order.
    Tiling(const ir::Box& box, int first_axis, int end_axis, std::int64_t capacity,
           std::int64_t width = block_points);

    std::int64_t size() const { return size_; }
    /// The points in a block that no edge cuts short.
    std::int64_t full_count() const { return full_count_; }
    Block operator[](std::int64_t index) const;

private:
    ir::Box box_;
    int first_axis_;
    int end_axis_;
    ir::PerAxis extents_{};  ///< Of a full block.
    ir::PerAxis blocks_{};
    std::int64_t size_ = 1;
    std::int64_t full_count_ = 1;
};

/// Tiles a domain whose last axes are combined. A block pairs some outputs with some steps along those axes.
struct CombinedTiling {
    /// If the outputs are neighbours in memory, they vary fastest in a block; otherwise the steps do.
    CombinedTiling(const ir::Launch& launch, int inner_rank, bool outputs_are_neighbours);
    /// With so many of each in a block, which no stream need hold.
    CombinedTiling(const ir::Launch& launch, int inner_rank, std::int64_t output_count,
                   std::int64_t step_count);

    Block block(const Block& some_outputs, const Block& some_steps) const {
        return across ? nest(some_steps, some_outputs) : nest(some_outputs, some_steps);
    }

    bool across;
    Tiling outputs;
    Tiling steps;
};

}  // namespace vgpu::cpu
