#include "backend_cpu/kernels/observer.hpp"

#include <cstring>

#include "backend_cpu/blocks/element_types.hpp"

namespace vgpu::cpu {

Observer::Observer(const Job& job, const ir::Observation& observation)
    : job_(job), observation_(observation), bytes_(ir::bytes_of(job.kernel.buffers[observation.buffer])) {
    if (observation.positions >= 0) return;
    combiner_ = combiner_for(observation.combine, job.kernel.buffers[observation.buffer]);
    row_totals_.resize(job.launch.steps);
}

void Observer::take(const TileData& data, std::int64_t step, std::int64_t layer, const Layer& values,
                    const Layer& positions) {
    const CellBox region = data.own_cells(observation_.box, layer);
    const codegen::BlockBuffer& buffer = job_.buffers[observation_.buffer];
    region.for_each_row([&](const Cell& first) {
        const std::byte* const row = values.data() + data.position(first) * bytes_;
        if (combiner_) {
            std::vector<std::byte>& totals = row_totals_[step];
            totals.resize(totals.size() + bytes_);
            return combiner_->rows(row, 1, static_cast<int>(region.extent(2)),
                                   totals.data() + totals.size() - bytes_);
        }
        for (std::int64_t k = 0; k < region.extent(2); ++k) {
            const std::int64_t position = elements<std::int32_t>(positions.data())[data.position(first) + k];
            if (position >= 0 && position < buffer.size)
                std::memcpy(buffer.data + position * bytes_, row + k * bytes_, bytes_);
        }
    });
}

void Observer::finish(std::int64_t tile) {
    if (!combiner_) return;
    std::byte* total = job_.buffers[observation_.buffer].data + tile * bytes_;
    for (std::vector<std::byte>& totals : row_totals_) {
        totals.empty()
            ? combiner_->identity(total, 1)
            : combiner_->rows(totals.data(), 1, static_cast<int>(std::ssize(totals) / bytes_), total);
        totals.clear();
        total += ir::tile_count(job_.launch) * bytes_;
    }
}

}  // namespace vgpu::cpu
