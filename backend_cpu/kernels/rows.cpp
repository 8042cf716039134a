#include <deque>

#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/kernels/combine.hpp"

namespace vgpu::cpu {
namespace {

static_assert(ir::Rows::longest_on_cpu <= block_points, "a block must hold a whole row");

/// Runs one body on a block of whole rows. `terms` has, for each buffer of totals so far, what was combined
/// into it.
void run_body(const Job& job, const ir::Body& body, Evaluator& evaluator, const Block& block,
              std::span<const std::byte*> terms) {
    evaluator.use_terms(terms);
    if (!body.stores.front().is_total()) return evaluator.store(block, false);
    const auto columns = static_cast<int>(job.launch.extents[1]);
    const auto values = evaluator.values(block);
    for (std::size_t k = 0; k < values.size(); ++k) {
        const ir::Store& store = body.stores[k];
        const Combiner combiner = combiner_for(store.combine, job.kernel.buffers[store.buffer]);
        combiner.rows(values[k], block.count / columns, columns,
                      job.buffers[store.buffer].data + block.origin[0] * combiner.bytes);
        terms[store.buffer] = values[k];
    }
}

}  // namespace

void run(const Job& job, const ir::Rows& /*schedule*/, Threads& threads) {
    const Tiling blocks(domain_of(job.launch), 0, 2, block_points);
    const auto run_blocks = [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
        std::deque<Evaluator> evaluators;
        for (std::size_t k = 0; k < job.bodies.size(); ++k) evaluators.emplace_back(job, scratch, k);
        const auto terms = scratch.array<const std::byte*>(job.buffers.size());
        for (std::int64_t index = begin; index < end; ++index) {
            const Block block = blocks[index];
            for (std::size_t k = 0; k < evaluators.size(); ++k)
                run_body(job, job.kernel.bodies[k], evaluators[k], block, terms);
        }
    };
    threads.parallel_for(blocks.size(), blocks.full_count() * job.point_cost, run_blocks);
}

}  // namespace vgpu::cpu
