#include "ir/schedules/reduce.hpp"

#include "ir/kernel/layout.hpp"
#include "ir/kernel/pairs.hpp"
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

bool sums_products(const Body& body) {
    return std::ranges::all_of(body.stores, [&](const Store& store) {
        const Statement& term = body.statements[store.value];
        return store.combine == Op::add && term.op == Op::multiply && term.type == float32;
    });
}

/// See `Reduce::staged`.
int batches_to_stage(const Step& step, const Limits& limits) {
    const Launch& launch = step.launch;
    if (step.kernel.rank != 2 || launch.extents[0] < 1024 || launch.extents[1] < 16 ||
        !launch.boxes.empty() || !launch.moving_extents.empty() || !suits_vectors(step, limits))
        return 0;
    int bytes = 0;
    for (const Statement& leaf : step.kernel.body().statements) {
        if (leaf.access < 0 || launch.addresses[leaf.access].strides[1] == 0) continue;
        if (launch.addresses[leaf.access].strides[0] != 0) return 0;
        bytes += 4 * std::max(4, bytes_of(leaf.type));
    }
    int batches = 64;
    while (4 * batches * bytes > limits.shared_bytes) batches /= 2;
    return bytes > 0 && batches >= 8 ? batches : 0;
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
    const bool has_pairs = limits.gpu && inner_rank < rank && pairs_elements(step);
    if (has_pairs) lighten_sums(step, limits);
    fuses_products = has_pairs && limits.family.fuses_multiply_add && sums_products(step.kernel.body());
    staged = has_pairs ? batches_to_stage(step, limits) : 0;
    if (staged > 0) {
        across = true;
        batch = 4;
        return;
    }
    if (writes_whole_buffers(step))
        choose_lanes(step, limits, inner_rank == rank ? Overrun::by_lane : Overrun::never);
    if (suits_vectors(step, limits) && count_of(step.launch, rank - inner_rank, rank) > 2)
        batch = 4 / step.kernel.lanes.count;
}

std::int64_t Reduce::chunks(const Step& step, const Limits& limits) const {
    const Teams teams(*this, step.kernel, step.launch, limits);
    const std::int64_t most = most_turns / (staged > 0 ? 1 : batch);
    // A second kernel costs as much as a few turns, so it pays only if the first would leave the GPU idle.
    if (teams.turns <= std::clamp<std::int64_t>(8 * teams.spare_turns, 16, most)) return 1;
    return ceil_div(teams.turns,
                    std::clamp<std::int64_t>(2 * teams.spare_turns, 4,
                                             rereads(step.kernel) && !pairs_elements(step) ? 8 : most));
}

void Reduce::share_out(const Kernel& kernel, const Limits& limits, TuningParameter /*parameter*/,
                       Launch& launch) const {
    const Teams teams(*this, kernel, launch, limits);
    launch.team = teams.size;
    launch.turns = ceil_div(teams.turns, launch.chunks);
    launch.groups = launch.chunks * ceil_div(teams.outputs, limits.group_size() / teams.size);
}

}  // namespace vgpu::ir
