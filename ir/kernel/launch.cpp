#include "ir/kernel/launch.hpp"

#include <algorithm>

namespace vgpu::ir {

std::int64_t count_of(const Launch& launch, int first, int last) {
    std::int64_t count = 1;
    for (int d = first; d < last; ++d) count *= launch.extents[d];
    return count;
}

std::pair<std::int64_t, std::int64_t> range_of(const Affine& address, const Launch& launch) {
    std::pair range{address.offset, address.offset};
    for (std::size_t d = 0; d < launch.extents.size(); ++d) {
        const std::int64_t span = address.strides[d] * (launch.extents[d] - 1);
        (span < 0 ? range.first : range.second) += span;
    }
    return range;
}

void narrow(Launch& launch, int axis, std::int64_t first, std::int64_t extent) {
    launch.extents[axis] = extent;
    if (!launch.moving_extents.empty()) launch.moving_extents[axis] = {extent};
    for (Affine& address : launch.addresses) address.offset += first * address.strides[axis];
    for (Box& box : launch.boxes) {
        box.low[axis] = std::clamp<std::int64_t>(box.low[axis] - first, 0, extent);
        box.high[axis] = std::clamp<std::int64_t>(box.high[axis] - first, 0, extent);
    }
}

bool moves(const Launch& launch) {
    return !launch.moving_extents.empty() || std::holds_alternative<Sequence::Arguments>(launch.own) ||
           std::ranges::any_of(launch.addresses, &Rates::any, &Affine::rates);
}

void move_to(const Indices& indices, Launch& launch) {
    if (auto* const sequence = std::get_if<Sequence::Arguments>(&launch.own)) sequence->indices = indices;
    for (Affine& address : launch.addresses) address.offset += address.rates.times(indices);
    for (std::size_t d = 0; d < launch.moving_extents.size(); ++d)
        launch.extents[d] = launch.moving_extents[d].at(indices);
}

}  // namespace vgpu::ir
