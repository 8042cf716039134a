#include "backend_cpu/blocks/tiling.hpp"

#include <algorithm>

namespace vgpu::cpu {
namespace {

/// The outputs in a block: as many as leave room for all their steps, or a whole run of neighbours in memory.
std::int64_t outputs_per_block(const ir::Launch& launch, int outer_rank, bool across) {
    const std::int64_t steps = ir::count_of(launch, outer_rank, rank_of(launch));
    const std::int64_t neighbours = across && outer_rank > 0 ? launch.extents[outer_rank - 1] : 1;
    return std::clamp(neighbours, block_points / std::clamp<std::int64_t>(steps, 1, block_points),
                      block_points);
}

}  // namespace

Block nest(const Block& slow, const Block& fast) {
    Block block = slow;
    for (int axis = 0; axis < max_ndim; ++axis) block.origin[axis] += fast.origin[axis];
    for (int k = 0; k < fast.rank; ++k) block.add_span(fast.spans[k].axis, fast.spans[k].extent);
    return block;
}

ir::Box domain_of(const ir::Launch& launch) { return ir::whole_box(launch.extents); }

Tiling::Tiling(const ir::Box& box, int first_axis, int end_axis, std::int64_t capacity, std::int64_t width)
    : box_(box), first_axis_(first_axis), end_axis_(end_axis) {
    for (int axis = end_axis - 1; axis >= first_axis; --axis) {
        const std::int64_t extent = box.high[axis] - box.low[axis];
        const std::int64_t room = axis == end_axis - 1 ? std::min(capacity, width) : capacity / full_count_;
        extents_[axis] = std::clamp<std::int64_t>(extent, 1, room);
        blocks_[axis] = ir::ceil_div(extent, extents_[axis]);
        full_count_ *= extents_[axis];
        size_ *= blocks_[axis];
    }
}

Block Tiling::operator[](std::int64_t index) const {
    Block block;
    for (int axis = end_axis_ - 1; axis > first_axis_; --axis) {
        block.origin[axis] = index % blocks_[axis];
        index /= blocks_[axis];
    }
    if (first_axis_ < end_axis_) block.origin[first_axis_] = index;
    for (int axis = first_axis_; axis < end_axis_; ++axis) {
        block.origin[axis] = box_.low[axis] + block.origin[axis] * extents_[axis];
        block.add_span(axis,
                       static_cast<int>(std::min(extents_[axis], box_.high[axis] - block.origin[axis])));
    }
    return block;
}

CombinedTiling::CombinedTiling(const ir::Launch& launch, int inner_rank, bool outputs_are_neighbours)
    : across(outputs_are_neighbours),
      outputs(domain_of(launch), 0, rank_of(launch) - inner_rank,
              outputs_per_block(launch, rank_of(launch) - inner_rank, across)),
      steps(domain_of(launch), rank_of(launch) - inner_rank, rank_of(launch),
            block_points / outputs.full_count()) {}

CombinedTiling::CombinedTiling(const ir::Launch& launch, int inner_rank, std::int64_t output_count,
                               std::int64_t step_count)
    : across(false),
      outputs(domain_of(launch), 0, rank_of(launch) - inner_rank, output_count),
      steps(domain_of(launch), rank_of(launch) - inner_rank, rank_of(launch), step_count) {}

}  // namespace vgpu::cpu
