#include <algorithm>
#include <bit>
#include <vector>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/kernels/combine.hpp"

namespace vgpu::cpu {
namespace {

/// The blocks that repay a task of their own, and the bins that do.
constexpr std::int64_t blocks_per_part = 8;
constexpr std::int64_t bin_cost = 32;

/// The writes of a scatter of `T`. Each of its functions calls `write(position, value)` for those whose
/// position is in the target.
template <class T>
class Writes {
public:
    Writes(const Job& job, Threads& threads) : job_(job), threads_(threads) {}

    struct Term {
        std::int64_t position;
        T value;
    };

    std::int64_t count() const { return ir::point_count(job_.launch); }
    std::int64_t bins() const { return job_.buffers[store_.buffer].size; }
    T* target() const { return elements<T>(job_.buffers[store_.buffer].data); }

    /// Goes through `parts` equal runs of the points side by side, each in order. `writer(part)` gives its
    /// `write`.
    void in_parts(std::int64_t parts, const auto& writer) const {
        visit_parts(0, blocks_.size(), parts, writer);
    }
    void in_any_order(const auto& write) const {
        in_parts(ir::ceil_div(blocks_.size(), blocks_per_part), [&](std::int64_t /*part*/) { return write; });
    }

    /// The writes to one position come in order, and from one thread at a time.
    void in_order(const auto& write) const {
        const std::int64_t owners = threads_.count();
        if (owners == 1 || blocks_.size() < 2 * blocks_per_part)
            return in_parts(1, [&](std::int64_t /*part*/) { return write; });
        // For one batch after another, each part sorts its terms by the thread that owns their position.
        constexpr int owned_run_bits = 10;
        const std::int64_t parts = 2 * owners;
        const std::int64_t lists_per_part = std::bit_ceil(static_cast<std::uint64_t>(owners));
        std::vector<std::vector<Term>> lists(parts * lists_per_part);
        for (std::int64_t first = 0; first < blocks_.size(); first += parts * blocks_per_part) {
            visit_parts(first, std::min(parts * blocks_per_part, blocks_.size() - first), parts,
                        [&](std::int64_t part) {
                            return [own = &lists[part * lists_per_part], last = lists_per_part - 1](
                                       std::int64_t position, T value) {
                                own[position >> owned_run_bits & last].push_back({position, value});
                            };
                        });
            threads_.parallel_for(lists_per_part, blocks_per_part * block_points * bin_cost,
                                  [&](auto begin, auto end, Scratch&) {
                                      for (std::int64_t owner = begin; owner < end; ++owner) {
                                          for (std::int64_t part = 0; part < parts; ++part) {
                                              std::vector<Term>& list = lists[part * lists_per_part + owner];
                                              for (const auto& [position, value] : list)
                                                  write(position, value);
                                              list.clear();
                                          }
                                      }
                                  });
        }
    }

    void for_each_bin(std::int64_t cost, const auto& visit) const {
        threads_.parallel_for(bins(), cost * bin_cost,
                              [&](std::int64_t begin, std::int64_t end, Scratch& /*scratch*/) {
                                  for (std::int64_t bin = begin; bin < end; ++bin) visit(bin);
                              });
    }

private:
    void visit_parts(std::int64_t first, std::int64_t blocks, std::int64_t parts, const auto& writer) const {
        const std::int64_t cost =
            ir::ceil_div(blocks, parts) * blocks_.full_count() * (job_.point_cost + bin_cost);
        threads_.parallel_for(parts, cost, [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
            Evaluator evaluator(job_, scratch);
            for (std::int64_t part = begin; part < end; ++part) {
                const auto write = writer(part);
                for (std::int64_t k = blocks * part / parts; k < blocks * (part + 1) / parts; ++k) {
                    const Block block = blocks_[first + k];
                    const auto streams = evaluator.values(block);
                    const T* const values = elements<T>(streams.front());
                    has_wide_positions_
                        ? visit_block(elements<std::int64_t>(streams.back()), values, block.count, write)
                        : visit_block(elements<std::int32_t>(streams.back()), values, block.count, write);
                }
            }
        });
    }

    void visit_block(const auto* positions, const T* values, int count, const auto& write) const {
        const std::int64_t size = bins();
        for (int k = 0; k < count; ++k) {
            if (positions[k] >= 0 && positions[k] < size) write(positions[k], values[k]);
        }
    }

    const Job& job_;
    Threads& threads_;
    const ir::Store& store_ = job_.kernel.body().stores.front();
    const bool has_wide_positions_ = job_.kernel.body().statements[store_.position].type == int64;
    const Tiling blocks_{domain_of(job_.launch), 0, ir::rank_of(job_.launch), block_points};
};

template <class T>
void add_by_parts(const Writes<T>& writes, std::int64_t parts) {
    const std::int64_t stride = ir::round_up(writes.bins(), cache_line);
    // Adding minus zero changes no float.
    std::vector<RunningSum<T>> totals(parts * stride, static_cast<RunningSum<T>>(-RunningSum<T>{}));
    writes.in_parts(parts, [&](std::int64_t part) {
        return [own = &totals[part * stride]](std::int64_t bin, T value) { own[bin] += value; };
    });
    writes.for_each_bin(parts, [&, bins = writes.target()](std::int64_t bin) {
        RunningSum<T> total = bins[bin];
        for (std::int64_t part = 0; part < parts; ++part) total += totals[part * stride + bin];
        bins[bin] = static_cast<T>(total);
    });
}

void add_in_double(const Writes<float>& writes) {
    float* const bins = writes.target();
    const HostMemory memory(writes.bins() * sizeof(double));
    double* const totals = elements<double>(memory.data());
    writes.for_each_bin(1, [=](std::int64_t bin) { totals[bin] = bins[bin]; });
    writes.in_order([=](std::int64_t bin, float value) { totals[bin] += value; });
    writes.for_each_bin(1, [=](std::int64_t bin) { bins[bin] = static_cast<float>(totals[bin]); });
}

void add_sorted(const Writes<float>& writes) {
    using Term = Writes<float>::Term;
    std::vector<Term> terms;
    writes.in_parts(1, [&](std::int64_t /*part*/) {
        return [&](std::int64_t bin, float value) { terms.push_back({bin, value}); };
    });
    std::ranges::stable_sort(terms, {}, &Term::position);
    for (auto term = terms.begin(); term != terms.end();) {
        const std::int64_t bin = term->position;
        double total = writes.target()[bin];
        for (; term != terms.end() && term->position == bin; ++term) total += term->value;
        writes.target()[bin] = static_cast<float>(total);
    }
}

template <class T>
void add_up(const Writes<T>& writes) {
    constexpr std::int64_t fewest_parts = 4;
    constexpr std::int64_t most_parts = 64;
    constexpr std::int64_t bins_per_sorted_term =
        32;  // Where sorting the terms costs what visiting the bins does.
    const std::int64_t parts = writes.count() / std::max(4 * writes.bins(), blocks_per_part * block_points);
    if (parts >= fewest_parts) return add_by_parts(writes, std::min(parts, most_parts));
    if constexpr (std::is_same_v<T, float>) {
        writes.bins() <= bins_per_sorted_term* writes.count() ? add_in_double(writes) : add_sorted(writes);
    } else {
        writes.in_order([bins = writes.target()](std::int64_t bin, T value) { bins[bin] += value; });
    }
}

}  // namespace

void run(const Job& job, const ir::Scatter& schedule, Threads& threads) {
    const ir::Store& store = job.kernel.body().stores.front();
    const DType type = job.kernel.buffers[store.buffer];
    if (store.combine != ir::no_combination)
        return with_number_type(type, [&]<class T>(T) { add_up(Writes<Wrapping<T>>(job, threads)); });
    with_word_type(ir::bytes_of(type), [&]<class Word>(Word) {
        const Writes<Word> writes(job, threads);
        const auto write = [words = writes.target()](std::int64_t position, Word value) {
            words[position] = value;
        };
        schedule.unique ? writes.in_any_order(write) : writes.in_order(write);
    });
}

}  // namespace vgpu::cpu
