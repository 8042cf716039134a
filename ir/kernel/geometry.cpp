#include "ir/kernel/geometry.hpp"

#include <bit>

namespace vgpu::ir {
namespace {

/// Enough groups to fill the largest GPUs. Beyond that, longer runs use the memory better.
constexpr std::int64_t plenty_of_groups = 1024;
/// Also the longest serial sum, which bounds the rounding error.
constexpr std::int64_t longest_run = 64;

/// A dear body gains nothing from vector loads, and four copies of it compile slowly. With many loads, as in
/// a wide stencil, the vectors take too many registers.
bool suits_vectors(const Step& step) {
    const auto moves = [](const Affine& address) { return address.strides != PerAxis{}; };
    return cost_of(step.kernel) <= 400 && std::ranges::count_if(step.launch.addresses, moves) <= 40;
}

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
        return step.launch.buffer_sizes[store.buffer] == point_count(step.launch);
    });
}

/// The axis along which a map's source is contiguous, if that is not the last.
int transposed_axis(const Step& step) {
    constexpr std::int64_t wide = MapTile::least_side;
    const int last = step.kernel.rank - 1;
    if (step.kernel.kind != KernelKind::map || step.launch.extents[last] < wide) return -1;
    for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k) {
        const PerAxis& strides = step.launch.addresses[k].strides;
        if (step.kernel.accesses[k].buffer < 0 || std::abs(strides[last]) < wide) continue;
        for (int d = 0; d < last; ++d) {
            if (std::abs(strides[d]) == 1 && step.launch.extents[d] >= wide) return d;
        }
    }
    return -1;
}

/// Whether points need the same elements as distant ones, as the rows of a stencil do.
bool rereads(const Step& step) {
    const std::vector<Access>& accesses = step.kernel.accesses;
    return step.kernel.rank > 1 && std::ranges::any_of(accesses, [&](const Access& access) {
               return access.buffer >= 0 && std::ranges::count(accesses, access.buffer, &Access::buffer) > 1;
           });
}

/// Takes four lanes if they suit. A vector that runs on into the next row must load each lane of an access
/// that is not dense on its own, which is too much for a wide stencil, or else be computed for both rows.
void choose_lanes(Step& step, bool may_be_ragged) {
    Kernel& kernel = step.kernel;
    const bool ragged = kernel.rank > 1 && step.launch.extents.back() % 4 != 0;
    if (!suits_vectors(step) || (ragged && !may_be_ragged)) return;
    const PerAxis dense = dense_strides(Shape(step.launch.extents));
    const auto by_lane = std::ranges::count_if(step.launch.addresses, [&](const Affine& address) {
        return address.strides != dense && address.strides != PerAxis{};
    });
    kernel.row_by_row = ragged && by_lane > 2 && kernel.kind == KernelKind::map && kernel.tiled_axis < 0 &&
                        step.launch.extents.back() > 256;
    if (ragged && !kernel.row_by_row && by_lane > 12) return;
    kernel.lanes = 4;
    kernel.ragged = ragged;
}

void share_out_map(Step& step, const Limits& limits) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    kernel.tiled_axis = transposed_axis(step);

    if (kernel.kind != KernelKind::scatter && writes_whole_buffers(step)) choose_lanes(step, true);
    const std::int64_t points = point_count(launch);
    if (kernel.tiled_axis >= 0) {
        const std::int64_t rows = launch.extents[kernel.tiled_axis];
        const std::int64_t columns = launch.extents.back();
        launch.groups = points / (rows * columns) * ceil_div(rows, MapTile(kernel, limits).rows) *
                        ceil_div(columns + (kernel.ragged ? kernel.lanes - 1 : 0), MapTile::columns);
        return;
    }
    const std::int64_t turns = ceil_div(points, std::int64_t{group_size(limits)} * kernel.lanes);
    // With short runs, the groups that run together are close in memory and share the cache.
    const std::int64_t limit = std::min(longest_map_run(kernel), rereads(step) ? 4 : longest_run);
    set_run(kernel, limits, std::clamp<std::int64_t>(turns / plenty_of_groups, 1, limit), launch);
}

/// Gives each row of the last axis to a team, whose members take `points` points each if there are many rows.
/// Returns how many times they must take `Kernel::lanes` points.
std::int64_t form_teams(Step& step, std::int64_t group, std::int64_t points) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    if (launch.extents.back() % 4 == 0 && suits_vectors(step)) kernel.lanes = 4;
    const std::int64_t rows = count_of(launch, 0, kernel.rank - 1);
    const std::int64_t pieces = launch.extents.back() / kernel.lanes;
    const std::int64_t share = rows * pieces >= group * plenty_of_groups ? points / kernel.lanes : 1;
    launch.team = std::min(group, power_of_two_from(ceil_div(pieces, share)));
    launch.groups = ceil_div(rows * launch.team, group);
    return ceil_div(pieces, launch.team);
}

/// With one turn, a value can stay in registers from one phase to another.
void share_out_rows(Step& step, const Limits& limits) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    const std::int64_t length = launch.extents.back();
    // Short rows of odd length need the larger teams to read whole lines of memory.
    const int points = suits_vectors(step) && (length % 4 == 0 || length > 256) ? 16 : 4;
    const std::int64_t pieces = form_teams(step, group_size(limits), points);
    if (pieces > 1) kernel.batch = pieces > 4 ? points / kernel.lanes : std::min(4, points / kernel.lanes);
    launch.run = ceil_div(pieces, kernel.batch);
    set_rows_per_team(
        limits, std::clamp<std::int64_t>(launch.groups / plenty_of_groups, 1, most_rows_per_team), launch);
}

void share_out_scan(Step& step, std::int64_t group) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    const int last = kernel.rank - 1;
    if (kernel.across) {
        launch.run = launch.extents[last];
        launch.groups = ceil_div(count_of(launch, 0, last), group);
        return;
    }
    const std::int64_t pieces = form_teams(step, group, 64);
    if (suits_vectors(step)) kernel.batch = 4 / kernel.lanes;
    launch.run = ceil_div(pieces, kernel.batch);
}

void share_out_reduction(Step& step, std::int64_t group) {
    Kernel& kernel = step.kernel;
    Launch& launch = step.launch;
    const int outer_rank = kernel.rank - kernel.inner_rank;
    const std::int64_t outputs = count_of(launch, 0, outer_rank);
    choose_lanes(step, outer_rank == 0);
    const std::int64_t length = count_of(launch, outer_rank, kernel.rank);
    if (suits_vectors(step) && length > 2) kernel.batch = 4 / kernel.lanes;

    const std::int64_t pieces = ceil_div(length, std::int64_t{kernel.lanes} * kernel.batch);
    const std::int64_t spare_turns = outputs * pieces / (group * plenty_of_groups);
    // Across, 32 neighbouring invocations should read neighbouring outputs' elements.
    const std::int64_t largest_team =
        kernel.across ? group / std::min<std::int64_t>(32, power_of_two_from(outputs)) : group;
    launch.team = std::min(largest_team, power_of_two_from(ceil_div(pieces, spare_turns > 0 ? 8 : 1)));
    const std::int64_t turns = ceil_div(pieces, launch.team);
    const std::int64_t longest = longest_run / kernel.batch;
    // A second kernel costs as much as a few turns, so it pays only if the first would leave the GPU idle.
    const bool in_one_go = turns <= std::clamp<std::int64_t>(8 * spare_turns, 16, longest);
    launch.run = in_one_go ? turns : std::clamp<std::int64_t>(spare_turns, 4, rereads(step) ? 8 : longest);
    launch.chunks = ceil_div(turns, launch.run);
    launch.groups = ceil_div(outputs * launch.chunks, group / launch.team);
}

/// A team takes a tile, or a row that is shorter.
void share_out_sort(Step& step, const Limits& limits) {
    Launch& launch = step.launch;
    const SortTile tile(step.kernel.buffers.front(), limits);
    const std::int64_t group = group_size(limits);
    launch.team = std::min(group, power_of_two_from(ceil_div(launch.extents[1], tile.per_invocation)));
    launch.groups = ceil_div(launch.extents[0] * ceil_div(launch.extents[1], tile.keys), group / launch.team);
}

void share_out_matmul(Step& step, const Limits& limits) {
    Launch& launch = step.launch;
    const int batch_rank = step.kernel.rank - 3;
    const std::int64_t rows = launch.extents[batch_rank];
    const std::int64_t columns = launch.extents[batch_rank + 1];
    // Large blocks need many registers and twice the shared memory, and enough work to fill the device.
    const bool is_large = std::min(rows, columns) >= 128 && count_of(launch, 0, batch_rank + 2) >= 1 << 20;
    if (is_large && step.kernel.buffers.back() == float32 && limits.invocations >= 1024 &&
        limits.shared_bytes >= 32 << 10)
        step.kernel.blocks = 2;
    const int narrow_bytes = group_size(limits) * 80 * bytes_of(step.kernel.buffers.back()) / 4;
    step.kernel.narrow = columns <= 32 && rows >= 4096 && narrow_bytes <= limits.shared_bytes;
    const MatmulTile tile(step.kernel, limits);
    const std::int64_t tiles =
        count_of(launch, 0, batch_rank) * ceil_div(rows, tile.rows) * ceil_div(columns, tile.columns);
    // A long inner axis is split to bound the rounding error, and sooner if there are few tiles.
    const std::int64_t turns = ceil_div(launch.extents.back(), MatmulTile::depth);
    const std::int64_t longest = std::clamp<std::int64_t>(turns * tiles / 128, 8, 256);
    launch.chunks = ceil_div(turns, longest);
    launch.run = ceil_div(turns, launch.chunks);
    launch.groups = tiles * launch.chunks;
}

}  // namespace

SortTile::SortTile(DType type, const Limits& limits) {
    const int bytes = bytes_of(type) + bytes_of(int32);
    while (per_invocation * group_size(limits) * bytes >= limits.shared_bytes) per_invocation -= 2;
    keys = per_invocation * group_size(limits);
}

std::int64_t longest_map_run(const Kernel& kernel) {
    return kernel.kind == KernelKind::repeat
               ? 1
               : std::clamp<std::int64_t>(8192 / cost_of(kernel), 1, longest_run);
}

void set_run(const Kernel& map, const Limits& limits, std::int64_t run, Launch& launch) {
    launch.run = run;
    launch.groups = ceil_div(point_count(launch), run * group_size(limits) * map.lanes);
}

void set_rows_per_team(const Limits& limits, std::int64_t rows_per_team, Launch& launch) {
    launch.rows_per_team = rows_per_team;
    launch.groups = ceil_div(launch.extents[0] * launch.team, rows_per_team * group_size(limits));
}

void share_out(Step& step, const Limits& limits) {
    const int group = group_size(limits);
    switch (step.kernel.kind) {
        case KernelKind::reduce: return share_out_reduction(step, group);
        case KernelKind::rows: return share_out_rows(step, limits);
        case KernelKind::sort:
        case KernelKind::merge: return share_out_sort(step, limits);
        case KernelKind::scan: return share_out_scan(step, group);
        case KernelKind::matmul: return share_out_matmul(step, limits);
        default: return share_out_map(step, limits);
    }
}

}  // namespace vgpu::ir
