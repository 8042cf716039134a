#include "ir/geometry.hpp"

#include <bit>

namespace vgpu::ir {
namespace {

/// Enough groups to fill the largest GPUs. Beyond that, longer runs use the memory better.
constexpr std::int64_t plenty_of_groups = 1024;
/// Also the longest serial sum, which bounds the rounding error.
constexpr std::int64_t longest_run = 64;
/// A dearer body gains nothing from vector loads, and four copies of it compile slowly.
constexpr int dearest_vector_body = 400;

std::int64_t power_of_two_from(std::int64_t number) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(number)));
}

bool writes_whole_buffers(const Step& step) {
    const int rank = step.kernel.rank;
    return std::ranges::all_of(step.kernel.stores, [&](const Store& store) {
        for (int d = 0; d < rank; ++d) {
            if (step.launch.addresses[store.access].strides[d] != count_of(step.launch, d + 1, rank))
                return false;
        }
        return step.launch.buffer_sizes[store.buffer] == count_of(step.launch, 0, rank);
    });
}

void share_out_map(Step& step, std::int64_t group) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    const int cost = cost_of(kernel);
    if (kernel.kind != KernelKind::scatter && cost <= dearest_vector_body && writes_whole_buffers(step)) {
        kernel.lanes = 4;
        kernel.ragged = kernel.rank > 1 && launch.extents.back() % kernel.lanes != 0;
    }
    const std::int64_t turns = ceil_div(count_of(launch, 0, kernel.rank), group * kernel.lanes);
    const std::int64_t limit =
        kernel.kind == KernelKind::repeat ? 1 : std::clamp<std::int64_t>(8192 / cost, 1, longest_run);
    launch.run = std::clamp<std::int64_t>(turns / plenty_of_groups, 1, limit);
    launch.groups = ceil_div(turns, launch.run);
}

void share_out_reduction(Step& step, std::int64_t group) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    const int outer_rank = kernel.rank - kernel.inner_rank;
    const std::int64_t outputs = count_of(launch, 0, outer_rank);
    const bool whole_vectors = kernel.rank == 1 || launch.extents.back() % 4 == 0;
    if (!kernel.across && whole_vectors && cost_of(kernel) <= dearest_vector_body) kernel.lanes = 4;

    const std::int64_t pieces = ceil_div(count_of(launch, outer_rank, kernel.rank), kernel.lanes);
    const std::int64_t spare_turns = outputs * pieces / (group * plenty_of_groups);
    // Across, 32 neighbouring invocations should read neighbouring outputs' elements.
    const std::int64_t largest_team =
        kernel.across ? group / std::min<std::int64_t>(32, power_of_two_from(outputs)) : group;
    launch.team = std::min(largest_team, power_of_two_from(ceil_div(pieces, spare_turns > 0 ? 8 : 1)));
    const std::int64_t turns = ceil_div(pieces, launch.team);
    launch.run = turns <= longest_run ? turns : std::clamp<std::int64_t>(spare_turns, 16, longest_run);
    launch.chunks = ceil_div(turns, launch.run);
    launch.groups = ceil_div(outputs * launch.chunks, group / launch.team);
}

void share_out_matmul(Step& step, const MatmulTile& tile) {
    Launch& launch = step.launch;
    const int batch_rank = step.kernel.rank - 3;
    const std::int64_t tiles = count_of(launch, 0, batch_rank) *
                               ceil_div(launch.extents[batch_rank], tile.rows) *
                               ceil_div(launch.extents[batch_rank + 1], MatmulTile::columns);
    // A long inner axis is split to bound the rounding error, and sooner if there are few tiles.
    const std::int64_t turns = ceil_div(launch.extents.back(), MatmulTile::depth);
    const std::int64_t longest = std::clamp<std::int64_t>(turns * tiles / 128, 8, 256);
    launch.chunks = ceil_div(turns, longest);
    launch.run = ceil_div(turns, launch.chunks);
    launch.groups = tiles * launch.chunks;
}

}  // namespace

void share_out(Step& step, const Limits& limits) {
    const int group = group_size(limits);
    switch (step.kernel.kind) {
        case KernelKind::reduce: return share_out_reduction(step, group);
        case KernelKind::matmul: return share_out_matmul(step, MatmulTile(limits));
        case KernelKind::scan:
            step.launch.run = step.launch.extents.back();
            step.launch.groups = ceil_div(count_of(step.launch, 0, step.kernel.rank - 1), group);
            return;
        default: return share_out_map(step, group);
    }
}

}  // namespace vgpu::ir
