#include "ir/schedules/matmul.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

std::int64_t tile_count(const Matmul& matmul, const Launch& launch) {
    const int batch_rank = rank_of(launch) - 3;
    return count_of(launch, 0, batch_rank) * ceil_div(launch.extents[batch_rank], matmul.rows) *
           ceil_div(launch.extents[batch_rank + 1], matmul.columns);
}

}  // namespace

void Matmul::choose(Step& step, const Limits& limits) {
    const int batch_rank = step.kernel.rank - 3;
    const std::int64_t m = step.launch.extents[batch_rank];
    const std::int64_t n = step.launch.extents[batch_rank + 1];
    const DType type = step.kernel.buffers.front();
    // Large blocks need many registers and twice the shared memory, and enough work to fill the device.
    const bool is_large =
        std::min(m, n) >= 128 && count_of(step.launch, 0, batch_rank + 2) >= 1024 * limits.plenty_of_groups();
    const Family& family = limits.family;
    const bool has_registers = type == float32 ? family.registers >= 128 : family.stencil_registers >= 240;
    if (is_large && has_registers && limits.invocations >= 1024 && limits.shared_bytes >= 32 << 10) {
        blocks = 2;
        if (type == float64) depth /= 2;
    }
    const bool narrow =
        n <= 32 && m >= 4096 && limits.group_size() * 20 * bytes_of(type) <= limits.shared_bytes;
    const int across = narrow ? 4 : 16;
    rows = limits.group_size() / across * 4 * blocks;
    columns = across * 4 * blocks;
}

// A long inner axis is split to bound the rounding error, and sooner if there are few tiles.
std::int64_t Matmul::chunks(const Step& step, const Limits& limits) const {
    const std::int64_t turns = ceil_div(step.launch.extents.back(), depth);
    return ceil_div(turns,
                    std::clamp<std::int64_t>(turns * tile_count(*this, step.launch) / limits.family.units, 8,
                                             4096 / depth));
}

void Matmul::share_out(const Kernel& /*kernel*/, const Limits& /*limits*/, TuningParameter /*parameter*/,
                       Launch& launch) const {
    launch.turns = ceil_div(ceil_div(launch.extents.back(), depth), launch.chunks);
    launch.groups = tile_count(*this, launch) * launch.chunks;
}

}  // namespace vgpu::ir
