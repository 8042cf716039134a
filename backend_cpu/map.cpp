#include <algorithm>
#include <cstdlib>

#include "backend_cpu/evaluator.hpp"

namespace vgpu::cpu {
namespace {

/// A row of this many points repays a call of its own, if that spares staging.
constexpr std::int64_t long_row = 96;
/// The width of the tiles in which a transposed array is read, so that each cache line is fetched once.
constexpr std::int64_t tile_width = 32;

/// A block that runs many steps may be small, which gives more threads work.
constexpr std::int64_t many_steps = 8;
constexpr std::int64_t small_block = 256;

Tiling tile(const ir::Launch& launch) {
    const ir::Box domain = domain_of(launch);
    const int rank = static_cast<int>(launch.extents.size());
    if (launch.steps >= many_steps) return {domain, 0, rank, small_block};
    if (rank < 2) return {domain, 0, rank, block_points};
    const std::int64_t row = launch.extents.back();
    const auto transposed = [&](const ir::Affine& address) {
        return std::abs(address.strides[rank - 2]) == 1 && std::abs(address.strides[rank - 1]) >= tile_width;
    };
    const auto gap_between_rows = [&](const ir::Affine& address) {
        return address.strides[rank - 1] == 1 && address.strides[rank - 2] != row &&
               address.strides[rank - 2] != 0;
    };
    if (std::ranges::any_of(launch.addresses, transposed)) return {domain, 0, rank, block_points, tile_width};
    const bool by_rows = row >= long_row && std::ranges::any_of(launch.addresses, gap_between_rows);
    return {domain, 0, rank, by_rows ? std::min(row, block_points) : block_points};
}

}  // namespace

void run_map(const Job& job, Threads& threads) {
    const Tiling blocks = tile(job.launch);
    threads.parallel_for(blocks.size(), blocks.full_count() * job.launch.steps * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             Evaluator evaluator(job, scratch);
                             for (std::int64_t index = begin; index < end; ++index)
                                 evaluator.store(blocks[index]);
                         });
}

}  // namespace vgpu::cpu
