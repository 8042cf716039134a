#include <algorithm>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/evaluator.hpp"

namespace vgpu::cpu {
namespace {

constexpr std::int64_t segment_tile = ir::Segments::tile;
static_assert(segment_tile <= block_points, "a block must hold a tile's terms");

template <class T>
class SegmentSums {
public:
    explicit SegmentSums(const Job& job) : job_(job) {}

    void sum_tiles(Threads& threads) const {
        threads.parallel_for(tiles_, segment_tile * job_.point_cost,
                             [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                 Evaluator evaluator(job_, scratch);
                                 for (std::int64_t tile = begin; tile < end; ++tile)
                                     sum_tile(tile, evaluator);
                             });
    }

    void add_leads() const {
        for (std::int64_t tile = 1; tile < tiles_;) {
            const std::int64_t segment = headings_before_[tile] - 1;
            double total = sums_[segment];
            for (; tile < tiles_ && headings_before_[tile] == segment + 1; ++tile)
                total += sums_[segments_ + tile];
            sums_[segment] = static_cast<T>(total);
        }
    }

private:
    void sum_tile(std::int64_t tile, Evaluator& evaluator) const {
        const std::int64_t first = tile * segment_tile - headings_before_[tile];
        const std::int64_t end = std::min<std::int64_t>(
            (tile + 1) * segment_tile - headings_before_[tile + 1], starts_[segments_]);
        Block block{.origin = {first}};
        block.add_span(0, static_cast<int>(end - first));
        const T* const terms = end > first ? elements<T>(evaluator.values(block).front()) : nullptr;
        std::int64_t next = first;
        const auto sum_up_to = [&](std::int64_t segment) {
            double total = -0.0;  // It changes neither zero.
            for (const std::int64_t stop = std::min<std::int64_t>(starts_[segment], end); next < stop; ++next)
                total += terms[next - first];
            return static_cast<T>(total);
        };
        sums_[segments_ + tile] = sum_up_to(headings_before_[tile]);
        for (std::int64_t segment = headings_before_[tile]; segment < headings_before_[tile + 1]; ++segment)
            sums_[segment] = sum_up_to(segment + 1);
    }

    const Job& job_;
    const std::int64_t segments_ = job_.launch.of<ir::Segments>().segments;
    const std::int64_t tiles_ = job_.buffers.back().size - segments_;
    const std::int32_t* const starts_ =
        elements<std::int32_t>(job_.buffers[job_.kernel.input_count - 1].data);
    const std::int32_t* const headings_before_ = starts_ + segments_ + 1;
    T* const sums_ = elements<T>(job_.buffers.back().data);
};

}  // namespace

void run(const Job& job, const ir::Segments& /*schedule*/, Threads& threads) {
    const auto run_with = [&](const auto& sums) {
        job.bodies.empty() ? sums.add_leads() : sums.sum_tiles(threads);
    };
    job.kernel.buffers.back() == float64 ? run_with(SegmentSums<double>(job))
                                         : run_with(SegmentSums<float>(job));
}

}  // namespace vgpu::cpu
