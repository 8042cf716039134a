#include "codegen/glsl/shader.hpp"

#include <algorithm>

#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "ir/graph/custom.hpp"
#include "ir/kernel/geometry.hpp"
#include "ir/kernel/stencil.hpp"

namespace vgpu::codegen {
namespace {

using ir::KernelKind;

int invocations_of(const ir::Kernel& kernel, const ir::Limits& limits) {
    if (kernel.custom) return kernel.custom->group_size;
    return kernel.stencil ? ir::product(kernel.stencil->invocations) : ir::group_size(limits);
}

/// In simple instructions.
std::int64_t work_of_invocation(const ir::Kernel& kernel, const ir::Launch& launch) {
    constexpr std::int64_t merge = 400;
    constexpr std::int64_t merges_in_tile = 8;
    const std::int64_t matmul_turn = std::int64_t{24} * ir::MatmulTile::depth * kernel.blocks * kernel.blocks;
    if (kernel.kind == KernelKind::merge) return merge;
    if (kernel.kind == KernelKind::sort) return merges_in_tile * merge;
    if (kernel.kind == KernelKind::matmul) return launch.run * matmul_turn;
    return launch.run * kernel.batch * launch.rows_per_team * launch.steps *
           (kernel.stencil ? ir::product(kernel.stencil->cells) : kernel.lanes) * ir::cost_of(kernel);
}

}  // namespace

Shader print_glsl(const ir::Kernel& kernel, const GlslTarget& target) {
    glsl::Source source(kernel, target);
    switch (kernel.kind) {
        case KernelKind::map:
        case KernelKind::repeat:
        case KernelKind::scatter: print_map(source); break;
        case KernelKind::stencil: print_stencil(source); break;
        case KernelKind::rows:
        case KernelKind::reduce: print_reduction(source); break;
        case KernelKind::scan: print_scan(source); break;
        case KernelKind::matmul: print_matmul(source); break;
        case KernelKind::sort:
        case KernelKind::merge: print_sort(source); break;
        case KernelKind::custom: return glsl::print_custom(*kernel.custom, target);
    }
    return source.finish(invocations_of(kernel, target.limits), declare_buffers(source));
}

std::int64_t groups_per_dispatch(const ir::Kernel& kernel, const ir::Launch& launch,
                                 const ir::Limits& limits) {
    const std::int64_t work = invocations_of(kernel, limits) * work_of_invocation(kernel, launch);
    return std::clamp<std::int64_t>(limits.dispatch_work / work, 1, limits.groups);
}

}  // namespace vgpu::codegen
