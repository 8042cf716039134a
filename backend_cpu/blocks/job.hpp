#pragma once

#include <span>

#include "backend_cpu/blocks/block_function.hpp"
#include "backend_cpu/machine/threads.hpp"
#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"

namespace vgpu::cpu {

/// One launch of a kernel, with all that it works on.
struct Job {
    const ir::Kernel& kernel;
    std::span<const std::shared_ptr<BlockFunction>> bodies;  ///< As in the kernel.
    std::int64_t point_cost;                                 ///< `ir::cost_of(kernel)`.
    const ir::Launch& launch;
    std::span<const codegen::BlockBuffer> buffers;
    std::span<const ir::Bits> scalars;
    bool has_slack = true;  ///< Each buffer is followed by `codegen::stream_slack` readable bytes.
};

/// Where an access is in one of the launch's steps.
inline ir::Affine address_in_step(const Job& job, int access, std::int64_t step) {
    ir::Affine address = job.launch.addresses[access];
    if (job.kernel.accesses[access].steps) address.offset += step * address.rates[ir::step_index];
    return address;
}

// Each schedule that runs on the CPU defines its `run` in kernels/. No result depends on the number of
// threads, but for the last bits of a large factorisation.
#define VGPU_DECLARE_RUN(Name) void run(const Job& job, const ir::Name& schedule, Threads& threads);
VGPU_DECLARE_RUN(Map)
VGPU_SCHEDULES(VGPU_DECLARE_RUN)
#undef VGPU_DECLARE_RUN

}  // namespace vgpu::cpu
