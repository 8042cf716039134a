#pragma once

#include <array>
#include <map>

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

/// An invocation's cells in one layer of a stencil's tile: where they are, and how they are loaded and
/// stored. It holds them as vectors along the last axis. A set of cells, such as those in a box, is a word
/// with a bit for each. Where the tile streams, a `layer` is a coordinate along the first axis, and elsewhere
/// it is unused.
class CellBlock {
public:
    /// Declares all that stays the same while the tile runs.
    CellBlock(Writer& w, const ir::Stencil& stencil);

    int lanes() const { return w_.kernel.lanes.count; }
    int vectors() const { return ir::product(stencil_.cells) / lanes(); }
    /// The layers that a streaming tile stores.
    const Expr& first_layer() const { return starts_[0]; }
    const Expr& end_layer() const { return end_layer_; }
    /// The layer of the grid that one stands for.
    Expr on_grid(const Expr& layer) const;
    /// Whether the tile can run the stages for the interior. It is the same in the whole group.
    Expr is_interior() const;
    const Expr& neighbour(const ir::GridVector& way) const { return neighbours_.at(way); }

    // These take layers of the grid.
    Expr cells_in(int box, const Expr& layer) const;
    /// An access's elements, or its addresses if it is an iota.
    Expr load(int access, DType type, const Expr& layer, int vector, const Expr& step) const {
        return unpack(access, fetch(access, type, layer, vector, step), layer, vector, step);
    }
    /// The two halves of a load. Only the second waits for memory, if elements are narrower than a word.
    Expr fetch(int access, DType type, const Expr& layer, int vector, const Expr& step) const;
    Expr unpack(int access, const Expr& fetched, const Expr& layer, int vector, const Expr& step) const;

    /// The cells of a box that this tile stores.
    Expr own_cells(int box, const Expr& layer) const;
    void store(int access, const Expr& layer, const Expr& cells, const Exprs& vectors) const;
    /// For an access with one address.
    void store_one(int access, const Expr& value) const;
    /// Whether each lane of a vector is in a set.
    Expr lanes_in(const Expr& cells, int vector) const;

private:
    int tile_extent(int d) const { return stencil_.invocations[d] * stencil_.cells[d]; }
    int offset_of(int cell, int d) const;
    Expr halo(int d) const;
    Expr on_grid(const Expr& i, int d) const;
    bool is_packed(int access) const;
    int lanes_per_fetch(int access) const;
    Expr stride(int access, int d) const;
    Expr address(int access, const Expr& layer, int cell, const Expr& step) const;
    Expr cells_between(int d, bool wraps, const Expr& low, const Expr& high) const;

    void locate();
    void declare_addresses(int access);
    void declare_sets();
    void declare_neighbours();

    Writer& w_;
    const ir::Stencil& stencil_;
    int rank_;
    std::array<Expr, ir::max_grid_rank> starts_;  ///< Of the tile.
    std::array<Expr, ir::max_grid_rank> firsts_;  ///< Of the block.
    Expr end_layer_;
    std::array<Exprs, ir::max_grid_rank> coordinates_;
    std::map<int, Exprs> within_layer_;  ///< For each pattern of strides, the part of each cell's address.
    std::map<int, Expr> in_box_;
    std::map<int, Expr> own_;
    std::map<ir::GridVector, Expr> neighbours_;
};

}  // namespace vgpu::codegen::gpu
