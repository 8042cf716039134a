#include "ir/schedules/scan.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {

void Scan::choose(Step& step, const Limits& limits) {
    Launch& launch = step.launch;
    const int last = step.kernel.rank - 1;
    across = launch.addresses[step.kernel.body().stores.front().access].strides[last] != 1;
    if (across) {
        launch.groups = ceil_div(count_of(launch, 0, last), limits.group_size());
        return;
    }
    const std::int64_t pieces = form_teams(step, limits, 64);
    if (suits_vectors(step, limits)) batch = 4 / step.kernel.lanes.count;
    launch.turns = ceil_div(pieces, batch);
}

}  // namespace vgpu::ir
