#pragma once

#include "ir/loops/fusion.hpp"
#include "ir/schedules/stencil.hpp"

namespace vgpu::ir {

/// How a GPU shares out a tile: as in `Stencil`.
struct CellBlock {
    GridVector invocations{1, 1, 1};
    GridVector cells{1, 1, 1};
};

struct TilingChoice {
    CellBlock block;
    PerAxis tile{};
    PerAxis halo{};
    std::int64_t tiles = 1;
    std::int64_t depth = 1;
    double time = 0;  ///< Of the whole loop.
};

/// The tiling that the cost model expects to be fastest, if any is faster than the replay.
std::optional<TilingChoice> choose_tiling(const LoopRequest& request, const Step& step,
                                          const Stencil& stencil, std::int64_t most_steps);

}  // namespace vgpu::ir
