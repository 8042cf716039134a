#pragma once

#include <array>
#include <vector>

#include "ir/schedules/basic.hpp"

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

/// Makes one new plane: its body's one value in a box, and plane `base` elsewhere.
struct Stage {
    std::vector<Tap> taps;
    int box = 0;
    int base = -1;      ///< Without one, no cell outside the box matters.
    bool thin = false;  ///< The box is a boundary or the like, which most tiles do not touch.
};

/// A plane that passes from step to step.
struct StencilState {
    int next = 0;    ///< The plane that it becomes at the end of a step.
    int access = 0;  ///< Where it goes after the last one, in a buffer that is none of the inputs.
};

/// Runs `Launch::steps` time steps on a grid, tile by tile. Its tuning parameter is those steps.
///
/// A step is a sequence of planes: values with an element per cell. The first planes are given: plane k is
/// the kernel's access k. The first of those are the states, and the others never change. Each stage adds a
/// plane, with the kernel's body of the same number. State s is stored for the cells of box s.
///
/// Along each axis, tile t starts at t * (tile - 2 * halo) - halo. It runs all the steps on its own. Its halo
/// is at least steps * reach, or 0 if one tile spans an axis that does not wrap. A cell beyond the grid
/// stands for the cell that it wraps around to, or does not matter. A tap that leaves the tile does not
/// matter either. Where a value does not matter, any will do, but no stray read.
struct Stencil : BasicSchedule {
    static constexpr std::string_view name = "stencil";
    struct Arguments {
        PerAxis tile{};  ///< A tile's extents, with its halo.
        PerAxis halo{};  ///< The cells at both ends of a tile that are not stored.
    };

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    std::vector<std::int64_t> tuning_parameters(const Step& step) const;
    void add_to(Key& key) const;
    int given_planes() const { return static_cast<int>(planes.size() - stages.size()); }

    std::vector<DType> planes;  ///< States have 32 or 64 bits.
    std::vector<Stage> stages;
    std::vector<StencilState> states;
    std::array<bool, max_grid_rank> wraps{};
    GridVector reach{};  ///< How far one step looks, in either direction.

    // On a GPU a tile is one group, and each invocation keeps a block of cells in registers.
    GridVector invocations{1, 1, 1};
    GridVector cells{1, 1, 1};
    /// Neighbours along a row may exchange cells within a subgroup. That spares bandwidth, and takes longer.
    bool shuffles = false;
};

std::int64_t tiles_along(const Launch& launch, int axis);

/// Where an invocation finds a tap of one of its cells. Cells are numbered row by row.
struct Neighbour {
    bool is_own() const { return way == GridVector{}; }

    GridVector way{};  ///< From its own block to the one with the cell, in blocks.
    int cell = 0;
};

Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift);

/// What a group needs if all cells that invocations take from each other go through shared memory.
int shared_bytes_of(const Stencil& stencil);

constexpr int product(const GridVector& vector) { return vector[0] * vector[1] * vector[2]; }

}  // namespace vgpu::ir
