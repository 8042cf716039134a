#include "ir/grids/regions.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

std::int64_t floor_div(std::int64_t a, std::int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// Keeps the cells at which a number that depends on one axis is from `least` to `greatest`.
void confine(Box& box, int axis, const Linear& number, std::int64_t least, std::int64_t greatest) {
    const std::int64_t stride = number.strides[axis];
    if (stride < 0) std::swap(least, greatest);
    box.low[axis] = std::max(box.low[axis], -floor_div(number.offset - least, stride));
    box.high[axis] = std::min(box.high[axis], floor_div(greatest - number.offset, stride) + 1);
}

}  // namespace

std::optional<WrittenCells> written_cells(const Graph& graph, const Value& update, const Site& site,
                                          const Box& region) {
    if (site.position) return std::nullopt;
    const Shape& part = graph[update.operands[1]].shape;
    WrittenCells cells{.box = region, .source = {std::vector<Linear>(part.size())}};
    for (int k = 0; k < rank_of(update.shape); ++k) {
        Linear distance = site.coordinates[k];
        distance.add({update.map.start[k]}, -1);
        const std::int64_t step = update.map.step[k];
        const std::int64_t last = step == 0 ? 0 : step * (part[update.map.axis[k]] - 1);
        const std::int64_t least = std::min<std::int64_t>(last, 0);
        const std::int64_t greatest = std::max<std::int64_t>(last, 0);
        if (distance.is_fixed()) {
            if (distance.offset < least || distance.offset > greatest ||
                (step != 0 && distance.offset % step != 0))
                cells.box = {};
        } else if (const auto axis = distance.only_axis()) {
            confine(cells.box, *axis, distance, least, greatest);
        } else {
            return std::nullopt;
        }
        if (step == 0) continue;
        const Linear& coordinate = cells.source.coordinates[update.map.axis[k]] = distance.divided(step);
        if (coordinate.divisor != 1) cells.multiples.push_back(coordinate);
    }
    return cells;
}

}  // namespace vgpu::ir
