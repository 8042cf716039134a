#include "backend_cpu/element_types.hpp"
#include "backend_cpu/evaluator.hpp"

namespace vgpu::cpu {
namespace {

template <class T, class Position, class Merge>
void scatter_blocks(const Job& job, Scratch& scratch, const Merge& merge) {
    const codegen::Buffer target = job.buffers[job.kernel.stores.front().buffer];
    const Tiling blocks(domain_of(job.launch), 0, ir::rank_of(job.launch), block_points);
    Evaluator evaluator(job, scratch);
    for (std::int64_t index = 0; index < blocks.size(); ++index) {
        const Block block = blocks[index];
        const auto streams = evaluator.values(block);
        const T* const values = elements<T>(streams.front());
        const Position* const positions = elements<Position>(streams.back());
        for (int k = 0; k < block.count; ++k) {
            if (positions[k] < 0 || positions[k] >= target.size) continue;
            T& element = elements<T>(target.data)[positions[k]];
            element = static_cast<T>(merge(element, values[k]));
        }
    }
}

template <class T, class Merge>
void scatter(const Job& job, Scratch& scratch, const Merge& merge) {
    if (job.kernel.body[job.kernel.stores.front().position].type == int64) {
        scatter_blocks<T, std::int64_t>(job, scratch, merge);
    } else {
        scatter_blocks<T, std::int32_t>(job, scratch, merge);
    }
}

void scatter_in_order(const Job& job, Scratch& scratch) {
    const ir::Store& store = job.kernel.stores.front();
    const DType type = job.kernel.buffers[store.buffer];
    if (store.combine == ir::no_combination) {
        with_word_type(ir::bytes_of(type), [&]<class Word>(Word) {
            scatter<Word>(job, scratch, [](Word /*old*/, Word value) { return value; });
        });
    } else {
        with_number_type(type, [&]<class T>(T) { scatter<Wrapping<T>>(job, scratch, std::plus<>()); });
    }
}

}  // namespace

void run_scatter(const Job& job, Threads& threads) {
    // Any two positions may be the same, so this is a single item of work.
    threads.parallel_for(1, 1, [&](auto, auto, Scratch& scratch) { scatter_in_order(job, scratch); });
}

}  // namespace vgpu::cpu
