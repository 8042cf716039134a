#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "backend_cpu/blocks/tiling.hpp"
#include "ir/kernel/kernel.hpp"

namespace vgpu::cpu {

/// One number per axis of a layer of a stencil's grid. A layer with fewer than three axes has the last ones.
using Cell = std::array<std::int64_t, ir::max_grid_rank>;

/// The cells with low[d] <= i[d] < high[d].
struct CellBox {
    Cell low{};
    Cell high{};

    std::int64_t extent(int axis) const { return high[axis] - low[axis]; }
    bool empty() const { return extent(0) <= 0 || extent(1) <= 0 || extent(2) <= 0; }
    std::int64_t size() const { return empty() ? 0 : extent(0) * extent(1) * extent(2); }

    /// Visits the first cell of each row along the last axis.
    template <class Visit>
    void for_each_row(const Visit& visit) const {
        if (empty()) return;
        for (std::int64_t i = low[0]; i < high[0]; ++i) {
            for (std::int64_t j = low[1]; j < high[1]; ++j) visit(Cell{i, j, low[2]});
        }
    }
};

inline CellBox intersection(CellBox a, const CellBox& b) {
    for (int axis = 0; axis < ir::max_grid_rank; ++axis) {
        a.low[axis] = std::max(a.low[axis], b.low[axis]);
        a.high[axis] = std::min(a.high[axis], b.high[axis]);
    }
    return a;
}

/// A region of a tile that lies within one period of the grid.
struct Piece {
    CellBox region;
    Cell period;  ///< What to subtract from its cells to get those of the grid.
};

/// A tile's cells, which may lie beyond the grid along an axis that wraps.
struct Tile {
    CellBox whole;
    CellBox middle;  ///< What it stores.
    std::vector<Piece> pieces;
    // The layers that it stores. A tile that does not stream has one.
    std::int64_t first_layer = 0;
    std::int64_t end_layer = 1;
};

/// How a box cuts the layers of a tile that it meets.
struct BoxSplit {
    std::vector<CellBox> inside;
    std::vector<CellBox> outside;
};

/// The geometry of a stencil launch: its tiles, and where a tile's cells lie in a layer of a plane.
class Grid {
public:
    Grid(const ir::Stencil& stencil, const ir::Launch& launch);

    Tile tile(std::int64_t index) const;
    /// What a box has of each layer that it meets.
    CellBox box(int index) const;
    bool box_meets(int index, std::int64_t layer) const;
    BoxSplit cut(const Tile& tile, int box) const;
    /// The layer of the grid that one stands for.
    std::int64_t on_grid(std::int64_t layer) const;

    /// The cells of a tile that its middle needs of a stage, when `steps` more steps follow.
    CellBox needed(const Tile& tile, const ir::Stage& stage, std::int64_t steps) const;
    bool is_needed(const Tile& tile, const ir::Stage& stage, std::int64_t steps, std::int64_t layer) const;

    /// The elements in a layer, and from one cell to the next along each axis.
    std::int64_t layer_size() const { return strides_[0] * span_[0]; }
    const Cell& strides() const { return strides_; }
    std::int64_t distance(const ir::GridVector& shift) const;
    std::int64_t position(const Tile& tile, const Cell& cell) const {
        const Cell& low = tile.whole.low;
        return (cell[0] - low[0]) * strides_[0] + (cell[1] - low[1]) * strides_[1] + cell[2] - low[2];
    }
    /// The block of the kernel's domain that a row of a piece stands for, in a layer of the grid.
    Block row(const Piece& piece, const Cell& first, std::int64_t layer) const;

private:
    /// Moves the numbers for a layer's axes to the last of three.
    template <class Numbers>
    Cell padded(const Numbers& numbers, std::int64_t filler) const {
        Cell cell{filler, filler, filler};
        const int first = stencil_.first_layer_axis();
        std::copy_n(numbers.begin() + first, rank_ - first, cell.end() - (rank_ - first));
        return cell;
    }

    const ir::Stencil& stencil_;
    const ir::Launch& launch_;
    int rank_;
    Cell extents_;
    Cell wraps_;
    Cell reach_;
    Cell margin_;
    Cell halo_;
    Cell middle_{};  ///< The extents of what a tile stores.
    Cell span_{};    ///< The greatest extents of a tile.
    Cell tiles_{};
    Cell strides_{};
};

}  // namespace vgpu::cpu
