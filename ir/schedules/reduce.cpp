#include "ir/schedules/reduce.hpp"

#include "ir/kernel/layout.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

/// Whether the last axis that has more than one point is a kept one.
bool reduces_across(const Launch& launch, unsigned axes) {
    for (auto d = std::ssize(launch.extents) - 1; d >= 0; --d) {
        if (launch.extents[d] != 1) return (axes >> d & 1) == 0;
    }
    return false;
}

/// Whether neighbouring outputs combine windows that overlap, as in a convolution.
bool slides(const Launch& launch, int outer_rank) {
    return outer_rank > 0 && launch.extents[outer_rank - 1] >= 32 &&
           std::ranges::any_of(launch.addresses, [&](const Affine& address) {
               return address.strides[outer_rank - 1] == 1 && address.strides[rank_of(launch) - 1] == 1;
           });
}

struct Teams {
    Teams(const Reduce& reduce, const Kernel& kernel, const Launch& launch, const Limits& limits)
        : outputs(count_of(launch, 0, kernel.rank - reduce.inner_rank)) {
        const std::int64_t group = limits.group_size();
        const std::int64_t pieces =
            ceil_div(point_count(launch) / outputs, kernel.lanes.count * reduce.batch);
        spare_turns = outputs * pieces / (group * limits.plenty_of_groups());
        // Across, 32 neighbouring invocations should read neighbouring outputs' elements.
        const std::int64_t largest =
            reduce.across ? group / std::min<std::int64_t>(32, power_of_two_from(outputs)) : group;
        size = std::min(largest, power_of_two_from(ceil_div(pieces, spare_turns > 0 ? 8 : 1)));
        turns = ceil_div(pieces, size);
    }

    std::int64_t outputs;
    std::int64_t size = 1;
    std::int64_t turns = 1;        ///< That a team needs for a whole output.
    std::int64_t spare_turns = 0;  ///< That each invocation could take, and still leave the device full.
};

}  // namespace

void reduce_over(unsigned axes, Step& step) {
    const bool across = reduces_across(step.launch, axes);
    const int outer_rank = merge_axes(step, {axes});
    step.kernel.schedule = Reduce{.inner_rank = step.kernel.rank - outer_rank,
                                  .across = across || slides(step.launch, outer_rank)};
}

void Reduce::choose(Step& step, const Limits& limits) {
    const int rank = step.kernel.rank;
    if (writes_whole_buffers(step))
        choose_lanes(step, limits, inner_rank == rank ? Overrun::by_lane : Overrun::never);
    if (suits_vectors(step, limits) && count_of(step.launch, rank - inner_rank, rank) > 2)
        batch = 4 / step.kernel.lanes.count;
}

std::int64_t Reduce::chunks(const Step& step, const Limits& limits) const {
    const Teams teams(*this, step.kernel, step.launch, limits);
    const std::int64_t most = most_turns / batch;
    // A second kernel costs as much as a few turns, so it pays only if the first would leave the GPU idle.
    if (teams.turns <= std::clamp<std::int64_t>(8 * teams.spare_turns, 16, most)) return 1;
    return ceil_div(teams.turns,
                    std::clamp<std::int64_t>(teams.spare_turns, 4, rereads(step.kernel) ? 8 : most));
}

void Reduce::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                       Launch& launch) const {
    const Teams teams(*this, kernel, launch, limits);
    launch.team = teams.size;
    launch.turns = ceil_div(teams.turns, launch.chunks);
    launch.groups = ceil_div(teams.outputs * launch.chunks, limits.group_size() / teams.size);
}

}  // namespace vgpu::ir
