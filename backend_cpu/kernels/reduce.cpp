#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/kernels/combine.hpp"
#include "backend_cpu/kernels/matvec.hpp"
#include "backend_cpu/machine/blas.hpp"

namespace vgpu::cpu {
namespace {

/// A reduction with fewer blocks of outputs than this is also cut along its steps, to give every thread work.
constexpr std::int64_t enough_tasks = 256;
/// The blocks in each such piece.
constexpr std::int64_t blocks_in_piece = 64;
/// BLAS takes larger blocks, whose pieces have more totals to join.
constexpr std::int64_t enough_products = 32;

/// Combines a sequence of equally long arrays pairwise, holding one partial result per level of the tree.
/// Level k is in use when bit k of the number of arrays so far is set.
class Cascade {
public:
    void set_up(const Combiner& combiner, Scratch& scratch) {
        combiner_ = combiner;
        scratch_ = &scratch;
        folded_ = new_stream(scratch);
    }

    /// Adds one array of `width` elements.
    void push(const std::byte* values, int width) {
        const int carries = std::countr_one(count_++);
        if (levels_[carries] == nullptr) levels_[carries] = new_stream(*scratch_);
        std::byte* const result = levels_[carries];
        if (carries == 0) std::memcpy(result, values, bytes(width));
        for (int level = 0; level < carries; ++level) {
            combiner_.pairs(levels_[level], level == 0 ? values : result, result, width);
        }
    }

    /// Adds the array that `make` writes.
    void push_made(int width, const auto& make) {
        make(folded_);
        push(folded_, width);
    }

    /// Adds the array that combines each row of a matrix.
    void push_rows(const std::byte* values, int rows, int columns) {
        push_made(rows, [&](std::byte* totals) { combiner_.rows(values, rows, columns, totals); });
    }

    /// Adds the array that combines each column, by folding the lower half of the matrix onto the upper.
    void push_columns(const std::byte* values, int rows, int columns) {
        while (rows > 1) {
            const int pairs = rows / 2;
            rows -= pairs;
            const std::size_t middle = bytes(pairs * columns);
            if (rows > pairs) std::memmove(folded_ + middle, values + middle, bytes(columns));
            combiner_.pairs(values, values + bytes(rows * columns), folded_, pairs * columns);
            values = folded_;
        }
        push(values, columns);
    }

    /// Writes the combination of all that was added to element `position` onwards, and starts afresh.
    void finish(std::byte* results, std::int64_t position, int width) {
        std::byte* const result = results + bytes(position);
        combiner_.identity(result, width);
        for (; count_ != 0; count_ &= count_ - 1) {
            combiner_.pairs(levels_[std::countr_zero(count_)], result, result, width);
        }
    }

    std::size_t bytes(std::int64_t elements) const { return elements * combiner_.bytes; }

private:
    Combiner combiner_{};
    Scratch* scratch_ = nullptr;
    std::byte* folded_ = nullptr;
    std::array<std::byte*, 64> levels_{};
    std::uint64_t count_ = 0;
};

/// Gives each task a block of outputs and a piece of their steps. If there are several pieces, a second pass
/// combines them. How the work is cut depends on the extents alone.
class Reduction {
public:
    Reduction(const Job& job, const ir::Reduce& schedule)
        : job_(job),
          product_(MatrixTimesVector::find(job, schedule)),
          tiling_(product_ ? product_->tiling()
                           : CombinedTiling(job.launch, schedule.inner_rank, schedule.across)),
          outer_rank_(ir::rank_of(job.launch) - schedule.inner_rank) {
        const std::int64_t piece_blocks =
            product_ ? ir::ceil_div(tiling_.steps.size() * tiling_.outputs.size(), enough_products)
                     : blocks_in_piece;
        if (tiling_.outputs.size() < enough_tasks && tiling_.steps.size() > piece_blocks) {
            piece_length_ = piece_blocks;
            pieces_ = ir::ceil_div(tiling_.steps.size(), piece_blocks);
            partials_.emplace(job.kernel.body().stores.size() * partial_bytes());
        }
    }

    void run(Threads& threads) {
        std::optional<BlasThreads> serial;
        if (product_) serial.emplace();
        const std::int64_t blocks = tiling_.outputs.size();
        const std::int64_t width = tiling_.outputs.full_count();
        const std::int64_t task_points = width * tiling_.steps.full_count() * piece_length_;
        threads.parallel_for(
            blocks * pieces_, task_points * job_.point_cost,
            [this](auto begin, auto end, Scratch& scratch) { reduce_pieces(begin, end, scratch); });
        if (!partials_) return;
        threads.parallel_for(blocks, width * pieces_, [this](auto begin, auto end, Scratch& scratch) {
            join_pieces(begin, end, scratch);
        });
    }

private:
    void reduce_pieces(std::int64_t begin, std::int64_t end, Scratch& scratch) const {
        Evaluator evaluator(job_, scratch);
        const std::span<Cascade> cascades = make_cascades(scratch);
        for (std::int64_t task = begin; task < end; ++task) {
            const std::int64_t piece = task / tiling_.outputs.size();
            const Block outputs = tiling_.outputs[task % tiling_.outputs.size()];
            const std::int64_t last = std::min((piece + 1) * piece_length_, tiling_.steps.size());
            for (std::int64_t index = piece * piece_length_; index < last; ++index) {
                add_block(evaluator, outputs, tiling_.steps[index], cascades);
            }
            for (std::size_t k = 0; k < cascades.size(); ++k) {
                cascades[k].finish(partials_ ? partials(k) : results(k), position(outputs, piece),
                                   outputs.count);
            }
        }
    }

    void add_block(Evaluator& evaluator, const Block& outputs, const Block& steps,
                   std::span<Cascade> cascades) const {
        if (product_)
            return cascades[0].push_made(outputs.count,
                                         [&](std::byte* sums) { product_->multiply(outputs, steps, sums); });
        const auto values = evaluator.values(tiling_.block(outputs, steps));
        for (std::size_t k = 0; k < cascades.size(); ++k) {
            if (tiling_.across) {
                cascades[k].push_columns(values[k], steps.count, outputs.count);
            } else {
                cascades[k].push_rows(values[k], outputs.count, steps.count);
            }
        }
    }

    void join_pieces(std::int64_t begin, std::int64_t end, Scratch& scratch) const {
        const std::span<Cascade> cascades = make_cascades(scratch);
        for (std::int64_t index = begin; index < end; ++index) {
            const Block outputs = tiling_.outputs[index];
            for (std::size_t k = 0; k < cascades.size(); ++k) {
                for (std::int64_t piece = 0; piece < pieces_; ++piece) {
                    cascades[k].push(partials(k) + cascades[k].bytes(position(outputs, piece)),
                                     outputs.count);
                }
                cascades[k].finish(results(k), position(outputs, 0), outputs.count);
            }
        }
    }

    std::span<Cascade> make_cascades(Scratch& scratch) const {
        const std::span<Cascade> cascades = scratch.array<Cascade>(job_.kernel.body().stores.size());
        for (std::size_t k = 0; k < cascades.size(); ++k) {
            const ir::Store& store = job_.kernel.body().stores[k];
            cascades[k].set_up(combiner_for(store.combine, job_.kernel.buffers[store.buffer]), scratch);
        }
        return cascades;
    }

    /// Where a block of outputs starts in an array of shape (pieces, outputs...).
    std::int64_t position(const Block& outputs, std::int64_t piece) const {
        std::int64_t position = piece;
        for (int axis = 0; axis < outer_rank_; ++axis)
            position = position * job_.launch.extents[axis] + outputs.origin[axis];
        return position;
    }

    std::size_t partial_bytes() const { return pieces_ * output_count_ * sizeof(double); }
    std::byte* partials(std::size_t store) const { return partials_->data() + store * partial_bytes(); }
    std::byte* results(std::size_t store) const {
        return job_.buffers[job_.kernel.body().stores[store].buffer].data;
    }

    const Job& job_;
    const std::optional<MatrixTimesVector> product_;
    const CombinedTiling tiling_;
    const int outer_rank_;
    const std::int64_t output_count_ = ir::count_of(job_.launch, 0, outer_rank_);
    std::int64_t pieces_ = 1;
    std::int64_t piece_length_ = tiling_.steps.size();
    std::optional<HostMemory> partials_;
};

}  // namespace

void run(const Job& job, const ir::Reduce& schedule, Threads& threads) {
    Reduction(job, schedule).run(threads);
}

}  // namespace vgpu::cpu
