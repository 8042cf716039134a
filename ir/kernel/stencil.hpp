#pragma once

#include <array>
#include <map>
#include <vector>

#include "ir/kernel/kernel.hpp"

namespace vgpu::ir {

inline constexpr int max_grid_rank = 3;

/// One small number for each axis of a grid.
using GridVector = std::array<int, max_grid_rank>;

/// A plane's value at a fixed distance from the cell that is being computed.
struct Tap {
    int plane = 0;
    GridVector shift{};

    friend bool operator==(const Tap&, const Tap&) = default;
};

/// Makes one new plane: the body's value in a box, and plane `base` elsewhere.
struct Stage {
    /// A body with one store. A load's `ref` is a tap. Scalars and boxes are those of the whole kernel.
    Kernel body;
    std::vector<Tap> taps;
    int box = 0;
    int base = -1;      ///< Without one, no cell outside the box matters.
    bool thin = false;  ///< The box is a boundary or the like, which most tiles do not touch.
};

/// One time step on a grid, the kernel's domain, as a sequence of planes: values with an element per cell.
///
/// The first planes are given: plane k is the kernel's access k. The first of those are the states, one for
/// each of the kernel's stores, and the others never change. Each stage adds a plane. The step ends by giving
/// state s the plane `stores[s].value`. After the last step, the cells of box s go to `stores[s].access`,
/// in a buffer that is none of the inputs.
///
/// Along each axis, tile t starts at t * (tile - 2 * halo) - halo. It runs all the steps on its own. Its halo
/// is at least steps * reach, or 0 if one tile spans an axis that does not wrap. A cell beyond the grid
/// stands for the cell that it wraps around to, or does not matter. A tap that leaves the tile does not
/// matter either. Where a value does not matter, any will do, but no stray read.
struct Stencil {
    std::vector<DType> planes;  ///< States have 32 or 64 bits.
    std::vector<Stage> stages;
    std::array<bool, max_grid_rank> wraps{};
    GridVector reach{};  ///< How far one step looks, in either direction.

    // On a GPU a tile is one group, and each invocation keeps a block of cells in registers.
    GridVector invocations{1, 1, 1};
    GridVector cells{1, 1, 1};

    int given_planes() const { return static_cast<int>(planes.size() - stages.size()); }
};

/// Where an invocation finds a tap of one of its cells. Cells and invocations are numbered row by row.
struct Neighbour {
    int invocation = 0;  ///< Relative to its own number.
    int cell = 0;
    bool own = true;  ///< It is in the invocation's own block.
};

Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift);

/// A cell of a plane that other invocations need, and that therefore goes through shared memory.
struct Edge {
    int plane = 0;
    int cell = 0;

    friend bool operator==(const Edge&, const Edge&) = default;
};

std::vector<Edge> edges_of(const Stencil& stencil, const Stage& stage);

/// For each type, the most edges of that type in any one stage.
std::map<DType, int> edge_capacity(const Stencil& stencil);

constexpr int product(const GridVector& vector) { return vector[0] * vector[1] * vector[2]; }

}  // namespace vgpu::ir
