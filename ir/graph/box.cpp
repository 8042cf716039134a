#include "ir/graph/box.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

/// The least box around both.
Box enclose(const Box& a, const Box& b, int rank) {
    if (is_empty(a, rank) || is_empty(b, rank)) return is_empty(a, rank) ? b : a;
    Box box;
    for (int d = 0; d < rank; ++d) {
        box.low[d] = std::min(a.low[d], b.low[d]);
        box.high[d] = std::max(a.high[d], b.high[d]);
    }
    return box;
}

}  // namespace

Box whole_box(const Shape& domain) {
    Box box;
    std::ranges::copy(domain, box.high.begin());
    return box;
}

Box intersect(const Box& a, const Box& b) {
    Box box;
    for (int d = 0; d < max_ndim; ++d) {
        box.low[d] = std::max(a.low[d], b.low[d]);
        box.high[d] = std::min(a.high[d], b.high[d]);
    }
    return box;
}

bool is_empty(const Box& box, int rank) {
    for (int d = 0; d < rank; ++d) {
        if (box.high[d] <= box.low[d]) return true;
    }
    return box.high[0] < 0;  // How a 0-d box says so.
}

Box subtract(const Box& box, const Box& hole, int rank) {
    Box rest;
    for (int d = 0; d < rank; ++d) {
        Box below = box;
        Box above = box;
        below.high[d] = std::min(box.high[d], hole.low[d]);
        above.low[d] = std::max(box.low[d], hole.high[d]);
        rest = enclose(rest, enclose(below, above, rank), rank);
    }
    return rest;
}

}  // namespace vgpu::ir
