#pragma once

#include <array>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/graph/operation.hpp"
#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

inline constexpr int max_grid_rank = 3;
/// One small number for each axis of a grid.
using GridVector = std::array<int, max_grid_rank>;

constexpr int product(const GridVector& vector) { return vector[0] * vector[1] * vector[2]; }

/// A value with an element for each cell of a grid.
struct Plane {
    DType type = float32;
    bool is_uniform = false;  ///< All its elements are equal, so one is kept.
    int lag = 0;              ///< As in the `Stage` that makes it.
};

/// A plane's value at a fixed distance from the cell that is being computed.
struct Tap {
    int plane = 0;
    GridVector shift{};

    friend bool operator==(const Tap&, const Tap&) = default;
};

/// Makes planes out of earlier ones.
struct Stage {
    int body = -1;  ///< Its stores are the planes. Without a body, they are copies of the taps.
    std::vector<int> taps;
    std::vector<int> planes;
    int round = 0;       ///< The stages of one round need nothing of each other.
    int lag = 0;         ///< The layers by which it runs behind the start of its step.
    GridVector reach{};  ///< How far around a cell the end of the step needs it.
};

/// Stores a plane after the last step, for the cells of a box.
struct StencilOutput {
    int plane = 0;
    int access = 0;
    int box = 0;
};

/// Takes something from the cells of a box in every step. It either combines their values, and stores one
/// partial total for each step and tile in that order, or stores each value whose position is in the buffer.
struct Observation {
    int plane = 0;
    int positions = -1;  ///< A plane.
    Op combine = no_combination;
    int buffer = 0;
    int box = 0;
};

/// Runs `Launch::steps` time steps on a grid, tile by tile. Its tuning parameter is those steps or, if its
/// tiles stream, their length in eighths of the planned one.
///
/// A step is a sequence of planes. The first are given: plane k is loaded through the kernel's access k, or
/// comes from the step before. Stages make the others, and the last stage collects all that leaves the step.
///
/// Along each axis, tile t starts at t * (tile - 2 * halo) - halo. It runs all the steps on its own. A cell
/// beyond the grid stands for the cell that it wraps around to, or else matters only within the margin. A tap
/// that leaves the tile does not matter. Where a value does not matter, any will do, but no stray read.
///
/// A tile that streams has no halo along the first axis. It walks along that axis a layer at a time, with all
/// the steps in flight, each `lag` layers behind the one before. A plane keeps only the layers that its taps
/// still need.
struct Stencil : BasicSchedule {
    static constexpr std::string_view name = "stencil";

    struct Arguments {
        PerAxis tile{};   ///< A tile's extents, with its halo.
        PerAxis halo{};   ///< The cells at both ends of a tile that are not stored.
        double time = 0;  ///< Of a launch, as the cost model expects it.
    };

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    std::vector<std::int64_t> tuning_parameters(const Step& step) const;
    void add_to(Key& key) const;

    bool has_totals() const;
    /// The first axis of a layer. A tile that does not stream is one layer.
    int first_layer_axis() const { return streams ? 1 : 0; }
    /// How many layers ago a stage's tap was made.
    int age_of(const Tap& tap, const Stage& stage) const {
        return streams && !planes[tap.plane].is_uniform ? stage.lag - tap.shift[0] - planes[tap.plane].lag
                                                        : 0;
    }

    std::vector<Plane> planes;
    int given_planes = 0;
    std::vector<int> next;  ///< What each given plane is in the next step. Empty outside a loop.
    std::vector<Tap> taps;
    Stage uniform_stage;  ///< It makes all the uniform planes, before the other stages.
    std::vector<Stage> stages;
    /// For the interior: the tiles that lie within the boxes which are `usual`, and meet no other box that a
    /// body tests. Their bodies follow the others in the kernel. Empty if all tiles run `stages`.
    std::vector<Stage> interior_stages;
    std::vector<std::pair<int, bool>>
        usual;            ///< Each box that a body tests, and whether most cells are in it.
    int edge_bodies = 0;  ///< Those that are not for the interior alone.
    std::vector<StencilOutput> outputs;
    std::vector<Observation> observations;
    std::vector<int> same_strides;  ///< For each access, the first one with its strides.

    std::array<bool, max_grid_rank> wraps{};
    GridVector reach{};   ///< How far one step looks, in either direction.
    GridVector margin{};  ///< How far a padded plane stands out from the grid.

    bool streams = false;
    int lag = 0;
    int warm_up = 0;  ///< For each step, the layers that must pass before the first right one comes out.

    // On a GPU a tile is one group, and each invocation keeps a block of a layer's cells in registers.
    GridVector invocations{1, 1, 1};
    GridVector cells{1, 1, 1};
    int depth = 1;            ///< The most steps that can be in flight.
    int layers_per_turn = 1;  ///< Of the walk. As many are loaded ahead.
    /// Neighbours along a row exchange cells within a subgroup. That spares bandwidth, and takes longer.
    bool shuffles = false;
    /// Exchanges use two halves of shared memory in turn, which spares each a barrier.
    bool alternates = false;

    /// What tells one stencil's tiles on a GPU apart.
    auto shape() const { return std::tie(invocations, cells, depth, layers_per_turn); }
};

std::int64_t tiles_along(const Launch& launch, int axis);
std::int64_t tile_count(const Launch& launch);
/// The halo that a launch's steps need, given its tile.
PerAxis halo_for(const Stencil& stencil, const Launch& launch);

/// For each plane, the earlier layers that some stages need of it.
std::vector<int> histories_of(const Stencil& stencil, const std::vector<Stage>& stages);

/// Where an invocation finds a tap of one of its cells. Cells are numbered row by row.
struct Neighbour {
    bool is_own() const { return way == GridVector{}; }

    GridVector way{};  ///< From its own block to the one with the cell, in blocks.
    int cell = 0;
};
Neighbour neighbour_of(const Stencil& stencil, int cell, const GridVector& shift);

/// A cell of a layer of a plane, which an invocation takes from another.
struct Edge {
    int plane = 0;
    int age = 0;
    GridVector way{};
    int cell = 0;

    friend auto operator<=>(const Edge&, const Edge&) = default;
};
/// What the stages of one round take.
std::set<Edge> edges_of(const Stencil& stencil, const std::vector<Stage>& stages, int round);
bool is_shuffled(const Stencil& stencil, int rank, const Edge& edge);
/// What a group needs for the edges that are not shuffled.
int shared_bytes_of(const Stencil& stencil, int rank);

}  // namespace vgpu::ir
