#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/blocks/strided.hpp"
#include "backend_cpu/kernels/combine.hpp"

namespace vgpu::cpu {
namespace {

/// Scans the lines through some blocks of outputs from end to end.
void scan_lines(const Job& job, const CombinedTiling& tiling, std::int64_t begin, std::int64_t end,
                Scratch& scratch) {
    const ir::Store& store = job.kernel.body().stores.front();
    const Combiner combiner = combiner_for(store.combine, job.kernel.buffers[store.buffer]);
    Evaluator evaluator(job, scratch);
    std::byte* const state = new_stream(scratch);
    std::byte* const results = new_stream(scratch);
    for (std::int64_t line = begin; line < end; ++line) {
        const Block outputs = tiling.outputs[line];
        for (std::int64_t index = 0; index < tiling.steps.size(); ++index) {
            const Block block = tiling.block(outputs, tiling.steps[index]);
            const int columns = tiling.across ? outputs.count : block.count / outputs.count;
            combiner.running(evaluator.values(block).front(), block.count / columns, columns, tiling.across,
                             index == 0, state, results);
            write_strided(block, job.launch.addresses[store.access], job.buffers[store.buffer],
                          combiner.bytes, results);
        }
    }
}

}  // namespace

void run(const Job& job, const ir::Scan& schedule, Threads& threads) {
    const CombinedTiling tiling(job.launch, 1, schedule.across);
    threads.parallel_for(tiling.outputs.size(),
                         tiling.outputs.full_count() * job.launch.extents.back() * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             scan_lines(job, tiling, begin, end, scratch);
                         });
}

}  // namespace vgpu::cpu
