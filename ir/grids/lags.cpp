#include "ir/grids/lags.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace vgpu::ir {
namespace {

/// The longest paths from the end of a step back to each stage and each plane, where `length` measures a tap.
struct Paths {
    Paths(const Stencil& stencil, const std::function<int(const Tap&, const Stage&)>& length)
        : to_stage(stencil.stages.size(), none), to_plane(stencil.planes.size(), none) {
        to_stage.back() = 0;
        for (auto k = std::ssize(stencil.stages) - 1; k >= 0; --k) {
            const Stage& stage = stencil.stages[k];
            for (const int plane : stage.planes) to_stage[k] = std::max(to_stage[k], to_plane[plane]);
            for (const int number : stage.taps) {
                const Tap& tap = stencil.taps[number];
                if (stencil.planes[tap.plane].is_uniform) continue;
                to_plane[tap.plane] = std::max(to_plane[tap.plane], to_stage[k] + length(tap, stage));
                longest = std::max(longest, to_plane[tap.plane]);
            }
        }
    }

    static constexpr int none = std::numeric_limits<int>::min();
    std::vector<int> to_stage;
    std::vector<int> to_plane;
    int longest = 0;
};

}  // namespace

void measure_reach(Stencil& stencil) {
    for (int d = 0; d < max_grid_rank; ++d) {
        for (const int direction : {-1, 1}) {
            const Paths paths(
                stencil, [&](const Tap& tap, const Stage& /*stage*/) { return direction * tap.shift[d]; });
            stencil.reach[d] = std::max(stencil.reach[d], paths.longest);
            for (std::size_t k = 0; k < stencil.stages.size(); ++k)
                stencil.stages[k].reach[d] = std::max(stencil.stages[k].reach[d], paths.to_stage[k]);
        }
    }
}

void make_streaming(Stencil& stencil) {
    stencil.streams = true;
    const Paths ahead(stencil, [](const Tap& tap, const Stage& /*stage*/) { return tap.shift[0]; });
    for (int plane = 0; plane < stencil.given_planes; ++plane)
        stencil.lag = std::max(stencil.lag, ahead.to_plane[plane]);
    // Outside a loop, a given plane too can wait until it is needed.
    for (int plane = 0; plane < stencil.given_planes && stencil.next.empty(); ++plane) {
        if (ahead.to_plane[plane] != Paths::none)
            stencil.planes[plane].lag = stencil.lag - ahead.to_plane[plane];
    }
    for (std::size_t k = 0; k < stencil.stages.size(); ++k) {
        Stage& stage = stencil.stages[k];
        stage.lag = stencil.lag - ahead.to_stage[k];
        for (const int plane : stage.planes) stencil.planes[plane].lag = stage.lag;
    }
    for (Stage& stage : stencil.interior_stages)
        stage.lag = stage.planes.empty() ? stencil.lag : stencil.planes[stage.planes[0]].lag;
    const Paths ages(stencil, [&](const Tap& tap, const Stage& stage) { return stencil.age_of(tap, stage); });
    stencil.warm_up = std::max(ages.longest, stencil.lag);
}

}  // namespace vgpu::ir
