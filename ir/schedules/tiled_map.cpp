#include "ir/schedules/tiled_map.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

/// The axis along which a source is contiguous, if that is not the last.
std::optional<int> transposed_axis(const Step& step) {
    constexpr std::int64_t wide = TiledMap::least_side;
    const int last = step.kernel.rank - 1;
    for (std::size_t k = 0; k < step.kernel.accesses.size() && step.launch.extents[last] >= wide; ++k) {
        const PerAxis& strides = step.launch.addresses[k].strides;
        if (step.kernel.accesses[k].buffer < 0 || std::abs(strides[last]) < wide) continue;
        for (int d = 0; d < last; ++d) {
            if (std::abs(strides[d]) == 1 && step.launch.extents[d] >= wide) return d;
        }
    }
    return std::nullopt;
}

}  // namespace

bool TiledMap::takes_over(const Step& step) { return step.kernel.is<Map>() && transposed_axis(step); }

void TiledMap::choose(Step& step, const Limits& limits) {
    if (writes_whole_buffers(step)) choose_lanes(step, limits, Overrun::by_lane);
    axis = *transposed_axis(step);
    rows = limits.group_size() * step.kernel.lanes.count / columns;
}

void TiledMap::share_out(const Kernel& kernel, const Limits& /*limits*/, TuningParameter /*parameter*/,
                         Launch& launch) const {
    const std::int64_t height = launch.extents[axis];
    const std::int64_t width = launch.extents.back();
    launch.groups = point_count(launch) / (height * width) * ceil_div(height, rows) *
                    ceil_div(width + (kernel.lanes.ragged ? kernel.lanes.count - 1 : 0), columns);
}

}  // namespace vgpu::ir
