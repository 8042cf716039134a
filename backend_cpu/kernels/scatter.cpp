#include <algorithm>
#include <vector>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/evaluator.hpp"

namespace vgpu::cpu {
namespace {

template <class T, class Position, class Write>
void scatter_blocks(const Job& job, Scratch& scratch, const Write& write) {
    const std::int64_t size = job.buffers[job.kernel.body().stores.front().buffer].size;
    const Tiling blocks(domain_of(job.launch), 0, ir::rank_of(job.launch), block_points);
    Evaluator evaluator(job, scratch);
    for (std::int64_t index = 0; index < blocks.size(); ++index) {
        const Block block = blocks[index];
        const auto streams = evaluator.values(block);
        const T* const values = elements<T>(streams.front());
        const Position* const positions = elements<Position>(streams.back());
        for (int k = 0; k < block.count; ++k) {
            if (positions[k] >= 0 && positions[k] < size) write(positions[k], values[k]);
        }
    }
}

/// Calls `write(position, value)` for each point in order, unless its position is outside the target.
template <class T, class Write>
void scatter(const Job& job, Scratch& scratch, const Write& write) {
    if (job.kernel.body().statements[job.kernel.body().stores.front().position].type == int64) {
        scatter_blocks<T, std::int64_t>(job, scratch, write);
    } else {
        scatter_blocks<T, std::int32_t>(job, scratch, write);
    }
}

/// Sums each bin in double, since a float32 total drifts, and stops growing at 2^24 times its terms.
void add_floats(const Job& job, Scratch& scratch, std::span<float> bins) {
    constexpr std::int64_t bins_per_sorted_term =
        32;  // Where sorting the terms costs what visiting the bins does.
    if (std::ssize(bins) <= bins_per_sorted_term * ir::point_count(job.launch)) {
        std::vector<double> totals(bins.begin(), bins.end());
        scatter<float>(job, scratch, [&](std::int64_t bin, float value) { totals[bin] += value; });
        std::ranges::transform(totals, bins.begin(), [](double total) { return static_cast<float>(total); });
        return;
    }
    struct Term {
        std::int64_t bin;
        float value;
    };
    std::vector<Term> terms;
    scatter<float>(job, scratch, [&](std::int64_t bin, float value) { terms.push_back({bin, value}); });
    std::ranges::stable_sort(terms, {}, &Term::bin);
    for (auto term = terms.begin(); term != terms.end();) {
        const std::int64_t bin = term->bin;
        double total = bins[bin];
        for (; term != terms.end() && term->bin == bin; ++term) total += term->value;
        bins[bin] = static_cast<float>(total);
    }
}

void scatter_in_order(const Job& job, Scratch& scratch) {
    const ir::Store& store = job.kernel.body().stores.front();
    const DType type = job.kernel.buffers[store.buffer];
    const codegen::Buffer target = job.buffers[store.buffer];
    if (store.combine == ir::no_combination) {
        with_word_type(ir::bytes_of(type), [&]<class Word>(Word) {
            Word* const words = elements<Word>(target.data);
            scatter<Word>(job, scratch,
                          [words](std::int64_t position, Word value) { words[position] = value; });
        });
    } else if (type == float32) {
        add_floats(job, scratch, {elements<float>(target.data), static_cast<std::size_t>(target.size)});
    } else {
        with_number_type(type, [&]<class T>(T) {
            auto* const bins = elements<Wrapping<T>>(target.data);
            scatter<Wrapping<T>>(job, scratch,
                                 [bins](std::int64_t bin, Wrapping<T> value) { bins[bin] += value; });
        });
    }
}

}  // namespace

void run(const Job& job, const ir::Scatter& /*schedule*/, Threads& threads) {
    // Any two positions may be the same, so this is a single item of work.
    threads.parallel_for(1, 1, [&](auto, auto, Scratch& scratch) { scatter_in_order(job, scratch); });
}

}  // namespace vgpu::cpu
