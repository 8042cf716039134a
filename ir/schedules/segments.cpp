#include "ir/schedules/segments.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

void Segments::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                         Launch& launch) const {
    const std::int64_t tiles = launch.buffer_sizes.back() - launch.of<Segments>().segments;
    // A team adds up the leads that follow one tile.
    launch.team = kernel.bodies.empty() ? 32 : limits.group_size();
    launch.groups = ceil_div(tiles * launch.team, limits.group_size());
}

}  // namespace vgpu::ir
