#pragma once

#include <span>

#include "backend_cpu/blocks/block_function.hpp"
#include "backend_cpu/machine/threads.hpp"
#include "ir/kernel/kernel.hpp"

namespace vgpu::cpu {

/// One launch of a kernel, with all that it works on.
struct Job {
    const ir::Kernel& kernel;
    std::span<const std::shared_ptr<BlockFunction>> bodies;  ///< As in `ir::bodies_of`.
    std::int64_t point_cost;                                 ///< `ir::cost_of(kernel)`.
    const ir::Launch& launch;
    std::span<const codegen::Buffer> buffers;
    std::span<const ir::Bits> scalars;
    bool has_slack = true;  ///< Each buffer is followed by `codegen::stream_slack` readable bytes.
};

// One function per kind of kernel. No result depends on the number of threads.
void run_map(const Job& job, Threads& threads);  ///< For repeat too.
void run_stencil(const Job& job, Threads& threads);
void run_reduce(const Job& job, Threads& threads);
void run_rows(const Job& job, Threads& threads);
void run_scan(const Job& job, Threads& threads);
void run_scatter(const Job& job, Threads& threads);
void run_matmul(const Job& job, Threads& threads);
void run_sort(const Job& job, Threads& threads);
void run_custom(const Job& job);

}  // namespace vgpu::cpu
