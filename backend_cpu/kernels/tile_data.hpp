#pragma once

#include <span>
#include <vector>

#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/kernels/grid.hpp"
#include "backend_cpu/kernels/layers.hpp"

namespace vgpu::cpu {

/// Moves the layers of one tile after another between a stencil's buffers and memory of its own. In a layer,
/// a tap is a fixed distance, so a block function can run over many rows at once.
class TileData {
public:
    TileData(const Job& job, const ir::Stencil& stencil, const Grid& grid, Scratch& scratch);

    void start(std::int64_t index);
    const Tile& tile() const { return tile_; }
    std::int64_t position(const Cell& cell) const { return grid_.position(tile_, cell); }

    Layer fresh() { return pool_.take(); }
    /// What stands for a layer that does not matter. It is all zeros.
    const Layer& blank() const { return blank_; }

    // These take layers of the grid.
    /// The cells at which the test of a box does not have its usual answer.
    std::span<const CellBox> unusual(const std::pair<int, bool>& usual, std::int64_t layer) const;
    /// The answers of one test, as bools.
    const Layer& mask(int box, std::int64_t layer);
    /// An access's elements, or its addresses if it is an iota.
    Layer load(int access, DType type, std::int64_t layer, std::int64_t step, const CellBox& region);

    /// The cells of a box that this tile stores.
    CellBox own_cells(int box, std::int64_t layer) const;
    void store(const ir::StencilOutput& output, std::int64_t layer, const Layer& values) const;
    /// Gives a region of one layer the values that another has `distance` elements further on.
    void copy(const Layer& source, std::int64_t distance, int bytes, const CellBox& region,
              const Layer& target) const;
    /// A layer with those values. Mostly it shares the source's memory.
    Layer shifted(const Layer& source, std::int64_t distance, int bytes, const CellBox& region);
    /// Gives a layer memory of its own, if it has none.
    void unshare(Layer& layer, int bytes, const CellBox& region);

private:
    struct BoxInTile {
        BoxSplit cut;
        Layer mask;  ///< Made on first use.
    };

    Layer copied(const Layer& source, std::int64_t distance, int bytes, const CellBox& region);

    const Job& job_;
    const ir::Stencil& stencil_;
    const Grid& grid_;
    std::int64_t farthest_tap_;  ///< In bytes. No layer starts further than this from its area.
    LayerPool pool_;
    Layer blank_;
    Tile tile_;
    std::vector<BoxInTile> boxes_;
};

}  // namespace vgpu::cpu
