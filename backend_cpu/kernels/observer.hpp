#pragma once

#include <optional>
#include <vector>

#include "backend_cpu/kernels/combine.hpp"
#include "backend_cpu/kernels/tile_data.hpp"

namespace vgpu::cpu {

/// Carries out one `ir::Observation`, for one tile after another.
class Observer {
public:
    Observer(const Job& job, const ir::Observation& observation);

    /// Takes the tile's own cells of one layer. Only samples have `positions`.
    void take(const TileData& data, std::int64_t step, std::int64_t layer, const Layer& values,
              const Layer& positions);
    void finish(std::int64_t tile);

private:
    const Job& job_;
    const ir::Observation& observation_;
    int bytes_;
    std::optional<Combiner> combiner_;
    /// For each step. They are combined at the end, which loses fewer digits than a running total.
    std::vector<std::vector<std::byte>> row_totals_;
};

}  // namespace vgpu::cpu
