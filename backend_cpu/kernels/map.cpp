#include <algorithm>
#include <cstdlib>

#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/machine/isa.hpp"

namespace vgpu::cpu {
namespace {

/// A row of this many points repays a call of its own, if that spares staging.
constexpr std::int64_t long_row = 96;
/// The width of the tiles in which a transposed array is read, so that each cache line is fetched once.
constexpr std::int64_t tile_width = 64;

/// A block that runs many steps may be small, which gives more threads work.
constexpr std::int64_t many_steps = 8;
constexpr std::int64_t small_block = 256;

Tiling tile(const ir::Launch& launch) {
    const ir::Box domain = domain_of(launch);
    const int rank = ir::rank_of(launch);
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

/// Outputs that no cache could keep need not be read before they are written, unless they are inputs too.
bool writes_past_cache(const Job& job, const Tiling& blocks) {
    const auto inputs = job.buffers.first(job.kernel.input_count);
    std::int64_t bytes = 0;
    for (const ir::Store& store : job.kernel.body().stores) {
        if (std::ranges::find(inputs, job.buffers[store.buffer].data, &codegen::BlockBuffer::data) !=
            inputs.end())
            return false;
        bytes += blocks.size() * blocks.full_count() * ir::bytes_of(job.kernel.buffers[store.buffer]);
    }
    return bytes >= cache_bytes();
}

}  // namespace

void run(const Job& job, const ir::Map& /*schedule*/, Threads& threads) {
    const Tiling blocks = tile(job.launch);
    const bool past_cache = writes_past_cache(job, blocks);
    threads.parallel_for(blocks.size(), blocks.full_count() * job.launch.steps * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             Evaluator evaluator(job, scratch);
                             for (std::int64_t index = begin; index < end; ++index)
                                 evaluator.store(blocks[index], past_cache);
                             if (past_cache) finish_stores();
                         });
}

// The evaluator runs the steps.
void run(const Job& job, const ir::Repeat& /*schedule*/, Threads& threads) { run(job, ir::Map(), threads); }

void run(const Job& job, const ir::Sweep& schedule, Threads& threads) {
    const int rank = ir::rank_of(job.launch);
    // Where lines lie along rows, each point has a cache line to itself, which the next steps use again.
    const bool lies_apart = std::ranges::any_of(job.launch.addresses, [&](const ir::Affine& address) {
        return std::abs(address.strides[rank - 1]) > 1;
    });
    const Tiling blocks(domain_of(job.launch), 0, rank, lies_apart ? tile_width : small_block);
    threads.parallel_for(blocks.size(), blocks.full_count() * job.launch.steps * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             Evaluator evaluator(job, scratch);
                             for (std::int64_t index = begin; index < end; ++index)
                                 evaluator.sweep(blocks[index], schedule);
                         });
}

}  // namespace vgpu::cpu
