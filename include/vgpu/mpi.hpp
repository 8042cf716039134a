#pragma once

// Needs the CMake target vgpu::mpi. Your program calls MPI_Init and MPI_Finalize.

#include <mpi.h>

#include <cstdint>
#include <memory>

#include "vgpu/array.hpp"

namespace vgpu::mpi {

/// Shares the rows of a grid, its first axis, among the ranks of a communicator.
///
/// A rank holds a *part*: an ordinary array of its own rows, between `halo` rows of each neighbour's.
/// The constructor and the calls that say so are collective: every rank makes them, in the same order.
/// If one of those fails on any rank, it throws on all of them.
class Partition {
public:
    struct Options {
        int halo = 0;
        /// The last row is followed by the first. Otherwise the grid's two ends have no halo.
        bool periodic = false;
    };

    Partition(MPI_Comm communicator, std::int64_t rows, const Options& options);
    // A move copies, so that no partition is ever empty.
    Partition(const Partition&) = default;
    Partition& operator=(const Partition&) = default;

    int rank() const;
    int ranks() const;
    /// This rank's own rows, in the whole grid.
    slice own_rows() const;

    /// This rank's part of a whole grid. If that is a formula, only the part is ever computed.
    Array part_of(const Array& whole) const;
    /// A part without its halos.
    Array own(const Array& part) const;

    /// Collective: the part with its halos renewed from the neighbours.
    [[nodiscard]] Array exchange(const Array& part) const;

    /// Collective: these combine all elements of the whole grid, and give every rank the result.
    Array sum(const Array& part) const;
    Array min(const Array& part) const;
    Array max(const Array& part) const;

    /// Collective: the whole grid on the rank `root`, and an array with no rows on the others.
    Array gather(const Array& part, int root = 0) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

}  // namespace vgpu::mpi
