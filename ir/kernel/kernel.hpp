#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/graph/box.hpp"
#include "ir/graph/operation.hpp"

namespace vgpu::ir {

/// What a kernel does with its domain, the box of coordinates `Launch::extents`.
enum class KernelKind : std::uint8_t {
    /// Runs the body at every point and stores its values. An output may be an input's buffer, if an
    /// element that is written is read by the same point only.
    map,
    /// A map that runs its body `Launch::steps` times before it stores: see `Store::feeds`.
    repeat,
    /// Runs `Launch::steps` steps of `Kernel::stencil`, tile by tile. It has no body of its own.
    stencil,
    /// Combines the body's values over the last `inner_rank` axes. Outputs are dense over the other axes.
    /// On a GPU, one over all axes may also have the stores of a map.
    reduce,
    /// Runs `Kernel::phases` one after another on each row of a 2-d domain. It has no body of its own.
    rows,
    /// Stores the running combination of the body's value along the last axis.
    scan,
    /// Writes or adds the body's value at a computed position, over one axis, as if in order.
    scatter,
    /// Has no body. The domain is (batch..., m, n, k); accesses 0 and 1 are the factors; the output is dense.
    matmul,
    /// Has no body. The domain is (rows, n). It sorts the rows of its dense input stably.
    /// A GPU sorts each `SortTile` of a row on its own, and writes the keys even if it gives their order.
    sort,
    /// A later pass of a sort on a GPU. Merges pairs of runs of `Launch::run` tiles.
    merge,
    /// The user's own code. The domain is its invocations, and it reads its outputs too.
    custom,
};

std::string_view name_of(KernelKind kind);

/// How an address changes over the domain. This is all that a kernel's code knows about strides.
enum class Walk : std::uint8_t {
    fixed,     ///< Not at all.
    dense,     ///< As the domain's own row-major position.
    row,       ///< By 1 along the last axis.
    repeated,  ///< Not along the last axis.
    strided,   ///< In any way.
};

/// A pattern of addresses in one buffer. Its numbers are at the same index in `Launch::addresses`.
struct Access {
    int buffer = -1;  ///< -1 for an iota, whose value is the address itself.
    Walk walk = Walk::strided;
    /// It spans the buffer, and each group of `Kernel::lanes` points starts at a multiple of that many.
    bool aligned = false;
    /// The address may leave the buffer. There a load gives anything, and a store does nothing.
    bool clamped = false;
    /// For a tap of a stencil: the first of the accesses at consecutive addresses, which share whole vectors.
    /// This one starts `lead` elements into the vector in which that one starts.
    int first_tap = -1;
    int lead = 0;
    bool drifts = false;  ///< That is known only at run time, so `lead` counts from the first tap itself.
};

/// One value of a kernel's body. Beside the elementwise ops there are:
///   load    the element at access `ref`           iota    the address of access `ref`
///   scalar  scalar argument `ref`                 inside  whether the point lies in box `ref`
///   gather  the element of buffer `ref` at the position in operand 0, clamped to the buffer
///   term    in a phase, what the point gave to the earlier reduction into buffer `ref`; or the product
struct Statement {
    Op op = Op::load;
    DType type = float32;
    std::array<int, 3> operands{-1, -1, -1};
    int ref = -1;
    std::string_view name;  ///< As in `Value`.

    friend bool operator==(const Statement& a, const Statement& b) {
        return a.op == b.op && a.type == b.type && a.operands == b.operands && a.ref == b.ref;
    }
};

struct Store {
    int value = -1;  ///< A statement.
    int buffer = -1;
    int access = -1;              ///< For a value that is stored at each point.
    int position = -1;            ///< For scatter: a statement. Positions outside the buffer are skipped.
    Op combine = no_combination;  ///< As in `Operation`.
    int feeds = -1;               ///< For repeat: the load, if any, that gives this value in the next step.
};

struct Custom;
struct Stencil;

/// The structure of a kernel: everything that its code depends on, and no size, offset or scalar.
struct Kernel {
    KernelKind kind = KernelKind::map;
    int rank = 1;
    int inner_rank = 0;
    /// A reduction or scan whose neighbours in memory belong to different outputs, as in column sums.
    bool across = false;
    /// A map that reads a transposed array goes through this axis and the last in tiles.
    int tiled_axis = -1;
    int blocks = 1;       ///< For matmul: an invocation computes this many blocks of 4 x 4 along both axes.
    bool narrow = false;  ///< For matmul: a tile has more rows and fewer columns.
    int lanes = 1;        ///< The points along the last axis that a GPU invocation takes at once.
    bool ragged = false;  ///< Those points may run on into the next row.
    /// A ragged map takes its points once for each row that they are in, as if that row had them all.
    bool row_by_row = false;
    int batch = 1;  ///< How often it takes that many points in one turn, so that their loads overlap.
    bool gives_order = false;    ///< For sort and merge: the last buffer has the int32 positions of the keys.
    std::vector<DType> buffers;  ///< The inputs, then the outputs.
    std::vector<std::string_view> names;  ///< Of the first buffers, as in `Value`. No hash covers them.
    int input_count = 0;
    std::vector<Access> accesses;
    std::vector<Statement> body;
    std::vector<Store> stores;
    /// The scalar arguments from `first_series` on, `series` in all, have a value for each step of a launch:
    /// in step s, scalar k is argument k + s * series.
    int first_series = 0;
    int series = 0;
    std::shared_ptr<const Stencil> stencil;
    std::shared_ptr<const Custom> custom;
    /// For rows: maps and reductions with the buffers, accesses and launch of this kernel.
    /// A phase may load its row's result from an earlier reduction, or its element from an earlier map.
    /// For matmul: none, or one map that each element of the product goes through.
    std::vector<Kernel> phases;
};

/// The parts of a kernel that have a body: itself, its phases, or its stencil's stages.
std::vector<const Kernel*> bodies_of(const Kernel& kernel);

/// Whether each lane has coordinates of its own.
inline bool lanes_part_ways(const Kernel& kernel) { return kernel.ragged && !kernel.row_by_row; }

/// Whether an access takes four neighbouring elements as one vector.
bool is_vector_access(const Kernel& kernel, const Access& access);

/// The most scalar arguments of 32 bits that the series of one launch may have together.
inline constexpr int series_capacity = 192;

/// Removes the statements that no store needs.
void drop_dead_statements(Kernel& kernel);

/// Replaces each operand with its entry in `numbers`.
void renumber_operands(Statement& statement, const std::vector<int>& numbers);

Hash hash_of(const Kernel& kernel);

/// The simple instructions that one point of the domain costs, in one step.
int cost_of(const Kernel& kernel);

/// offset + the sum of strides[d] * i[d], in elements.
struct Affine {
    std::int64_t offset = 0;
    PerAxis strides{};

    friend bool operator==(const Affine&, const Affine&) = default;
};

/// Each point's own row-major position.
inline Affine dense_address(const Shape& domain) { return {0, dense_strides(domain)}; }

/// The integers that one run of a kernel takes. The domain is never empty, but a reduced axis may be.
struct Launch {
    std::vector<std::int64_t> extents;
    std::vector<Affine> addresses;
    std::vector<Box> boxes;
    std::vector<std::int64_t> buffer_sizes;  ///< In elements.
    /// Has the CPU function. Kernels that differ in nothing else share a program.
    std::shared_ptr<const Custom> custom;

    std::int64_t steps = 1;  ///< For repeat and stencil.
    PerAxis tile{};          ///< For stencil: a tile's extents, with its halo.
    PerAxis halo{};          ///< For stencil: the cells at both ends of a tile that are not stored.

    // How a GPU shares out the work. The CPU back end makes its own arrangements.
    std::int64_t groups = 1;
    std::int64_t run = 1;            ///< The turns of each invocation's loop.
    std::int64_t team = 1;           ///< The invocations that combine their values into one output.
    std::int64_t rows_per_team = 1;  ///< For rows: a team takes these one after another.
    std::int64_t chunks = 1;         ///< The partial results per output, which a later kernel combines.
};

/// The product of the extents from axis `first` up to axis `last`.
std::int64_t count_of(const Launch& launch, int first, int last);

inline int rank_of(const Launch& launch) { return static_cast<int>(launch.extents.size()); }
inline std::int64_t point_count(const Launch& launch) { return count_of(launch, 0, rank_of(launch)); }

/// For a stencil.
inline std::int64_t tiles_along(const Launch& launch, int axis) {
    return ceil_div(launch.extents[axis], launch.tile[axis] - 2 * launch.halo[axis]);
}

/// The least and the greatest value of an address over the domain.
std::pair<std::int64_t, std::int64_t> range_of(const Affine& address, const Launch& launch);

}  // namespace vgpu::ir
