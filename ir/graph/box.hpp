#pragma once

#include "ir/base/types.hpp"

namespace vgpu::ir {

/// The points with low[d] <= i[d] < high[d] along every axis d.
struct Box {
    PerAxis low{};
    PerAxis high{};

    friend bool operator==(const Box&, const Box&) = default;
};

Box whole_box(const Shape& domain);
bool is_empty(const Box& box, int rank);
Box intersect(const Box& a, const Box& b);
/// A box around the points of `box` that are not in `hole`.
Box subtract(const Box& box, const Box& hole, int rank);

}  // namespace vgpu::ir
