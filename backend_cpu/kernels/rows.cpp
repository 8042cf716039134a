#include <deque>

#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/kernels/combine.hpp"
#include "ir/plan/phases.hpp"

namespace vgpu::cpu {
namespace {

static_assert(ir::longest_cpu_row <= block_points, "a block must hold a whole row");

/// Runs one phase on blocks of whole rows.
class Phase {
public:
    Phase(const Job& whole, std::size_t number, Scratch& scratch)
        : job_{whole.kernel.phases[number],
               whole.bodies.subspan(number, 1),
               whole.point_cost,
               whole.launch,
               whole.buffers,
               whole.scalars,
               whole.has_slack},
          evaluator_(job_, scratch) {}

    /// `terms` has, for each buffer that an earlier phase reduced into, what it combined.
    void run(const Block& block, std::span<const std::byte*> terms) {
        evaluator_.use_terms(terms);
        if (job_.kernel.kind == ir::KernelKind::map) return evaluator_.store(block, false);
        const auto columns = static_cast<int>(job_.launch.extents[1]);
        const auto values = evaluator_.values(block);
        for (std::size_t k = 0; k < values.size(); ++k) {
            const ir::Store& store = job_.kernel.stores[k];
            const Combiner combiner = combiner_for(store.combine, job_.kernel.buffers[store.buffer]);
            combiner.rows(values[k], block.count / columns, columns,
                          job_.buffers[store.buffer].data + block.origin[0] * combiner.bytes);
            terms[store.buffer] = values[k];
        }
    }

private:
    Job job_;
    Evaluator evaluator_;
};

}  // namespace

void run_rows(const Job& job, Threads& threads) {
    const Tiling blocks(domain_of(job.launch), 0, 2, block_points);
    threads.parallel_for(blocks.size(), blocks.full_count() * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             std::deque<Phase> phases;
                             for (std::size_t k = 0; k < job.kernel.phases.size(); ++k)
                                 phases.emplace_back(job, k, scratch);
                             const auto terms = scratch.array<const std::byte*>(job.buffers.size());
                             for (std::int64_t index = begin; index < end; ++index) {
                                 const Block block = blocks[index];
                                 for (Phase& phase : phases) phase.run(block, terms);
                             }
                         });
}

}  // namespace vgpu::cpu
