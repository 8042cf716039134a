#include "ir/kernel/tuning.hpp"

#include "ir/kernel/geometry.hpp"
#include "ir/kernel/stencil.hpp"

namespace vgpu::ir {
namespace {

std::vector<std::int64_t> powers_of_two_but(std::int64_t planned, std::int64_t greatest) {
    std::vector<std::int64_t> parameters;
    for (std::int64_t parameter = 1; parameter <= greatest; parameter *= 2) {
        if (parameter != planned) parameters.push_back(parameter);
    }
    return parameters;
}

/// Whether a tile keeps a fair middle, and the series have room.
bool allows_depth(const Step& step, std::int64_t depth) {
    const Stencil& stencil = *step.kernel.stencil;
    for (int d = 0; d < step.kernel.rank; ++d) {
        const std::int64_t halo = depth * stencil.reach[d];
        if (halo > 0 && 4 * std::max<std::int64_t>(halo, stencil.cells[d]) > step.launch.tile[d])
            return false;
    }
    return 2 * depth * step.kernel.series <= series_capacity;
}

std::vector<std::int64_t> other_depths(const Step& step) {
    const std::int64_t planned = step.launch.steps;
    std::vector<std::int64_t> depths;
    for (const std::int64_t depth : {2, 4, 8, 12, 16, 24, 32, 64}) {
        if (depth != planned && 4 * depth >= planned && depth <= 2 * planned && allows_depth(step, depth))
            depths.push_back(depth);
    }
    return depths;
}

/// A halo changes by whole blocks, so a cell keeps its place in its invocation's block, and thus its code.
void fit_halo(const Stencil& stencil, Launch& launch) {
    launch.groups = 1;
    for (int d = 0; d < rank_of(launch); ++d) {
        if (launch.halo[d] > 0) {
            const std::int64_t odd = launch.halo[d] % stencil.cells[d];
            const std::int64_t missing = std::max<std::int64_t>(launch.steps * stencil.reach[d] - odd, 0);
            launch.halo[d] = odd + round_up(missing, stencil.cells[d]);
        }
        launch.groups *= tiles_along(launch, d);
    }
}

}  // namespace

std::vector<std::int64_t> other_tuning_parameters(const Step& step, const Limits& limits) {
    const Kernel& kernel = step.kernel;
    if (!limits.gpu) return {};
    if (kernel.kind == KernelKind::stencil && step.launch.groups > 1) return other_depths(step);
    if (kernel.kind == KernelKind::rows)
        return powers_of_two_but(step.launch.rows_per_team, most_rows_per_team);
    if (kernel.kind == KernelKind::map && kernel.tiled_axis < 0)
        return powers_of_two_but(step.launch.run, longest_map_run(kernel));
    return {};
}

void set_tuning_parameter(const Kernel& kernel, const Limits& limits, std::int64_t parameter,
                          Launch& launch) {
    if (kernel.kind == KernelKind::stencil) return fit_halo(*kernel.stencil, launch);
    if (kernel.kind == KernelKind::rows) return set_rows_per_team(limits, parameter, launch);
    set_run(kernel, limits, parameter, launch);
}

}  // namespace vgpu::ir
