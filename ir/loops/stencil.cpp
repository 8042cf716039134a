#include <fmt/format.h>

#include <algorithm>

#include "ir/kernel/layout.hpp"
#include "ir/loops/stages.hpp"
#include "ir/loops/tiles.hpp"
#include "ir/plan/fused_code.hpp"

namespace vgpu::ir {
namespace {

void apply(const TilingChoice& tiling, Stencil stencil, Step& step, const Limits& limits) {
    stencil.invocations = tiling.block.invocations;
    stencil.cells = tiling.block.cells;
    stencil.shuffles = limits.subgroup_size > 1 && tiling.tiles >= limits.family.units;
    step.launch.own = Stencil::Arguments{tiling.tile, tiling.halo};
    step.launch.groups = tiling.tiles;
    step.launch.steps = tiling.depth;
    Kernel& kernel = step.kernel;
    if (limits.gpu) kernel.lanes = {.count = 4, .ragged = step.launch.extents.back() % 4 != 0};
    kernel.schedule = std::move(stencil);
    classify_accesses(step);
    for (Access& access : kernel.accesses)
        access.clamped = access.buffer >= 0 && access.buffer < kernel.input_count;
}

}  // namespace

Fusion fuse_stencil(const LoopRequest& request) {
    Stencil stencil;
    Fusion fusion = find_stages(request, stencil);
    if (!fusion.step) return fusion;
    Step& step = *fusion.step;
    const Limits& limits = request.limits;
    if (std::ssize(step.buffers) > limits.buffers) return {.remark = too_many_buffers};
    const std::size_t arguments =
        step.scalars.size() +
        (2 * step.launch.boxes.size() + 2 * step.launch.addresses.size()) * step.kernel.rank;
    if (static_cast<int>(arguments) > Bulk::shared_limit(limits).arguments) return {.remark = too_long};

    separate_series(step, request.series);
    const std::int64_t most_steps = std::min(most_steps_per_launch(step, request), longest_kernel_loop);
    const auto tiling = most_steps < 2 ? std::nullopt : choose_tiling(request, step, stencil, most_steps);
    if (!tiling) return {.remark = "tiles of this stencil would be slower"};

    apply(*tiling, std::move(stencil), step, limits);
    const std::string tile =
        fmt::format("{}", fmt::join(tiling->tile.begin(), tiling->tile.begin() + step.kernel.rank, " x "));
    fusion.remark = tiling->tiles == 1 ? fmt::format("a resident stencil, in one tile of {} cells", tile)
                                       : fmt::format("a stencil tiled in time, in {} tiles of {} cells",
                                                     tiling->tiles, tile);
    return fusion;
}

}  // namespace vgpu::ir
