#pragma once

#include <span>

#include "backend_cpu/block_function.hpp"
#include "backend_cpu/threads.hpp"
#include "ir/kernel.hpp"

namespace vgpu::cpu {

/// One launch of a kernel, with all that it works on.
struct Job {
    const ir::Kernel& kernel;
    const BlockFunction* body;  ///< Null for the kinds that have none.
    std::int64_t point_cost;    ///< `ir::cost_of(kernel)`.
    const ir::Launch& launch;
    std::span<const codegen::Buffer>
        buffers;  ///< Each is followed by `codegen::stream_slack` readable bytes.
    std::span<const ir::Bits> scalars;
};

// One function per kind of kernel. No result depends on the number of threads.
void run_map(const Job& job, Threads& threads);
void run_reduce(const Job& job, Threads& threads);
void run_scan(const Job& job, Threads& threads);
void run_scatter(const Job& job, Threads& threads);
void run_matmul(const Job& job, Threads& threads);
void run_sort(const Job& job, Threads& threads);

/// Runs a part of a map's domain on the calling thread.
void run_map(const Job& job, const ir::Box& part, Scratch& scratch);

}  // namespace vgpu::cpu
