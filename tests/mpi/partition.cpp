#include <cmath>
#include <cstdlib>
#include <vgpu/mpi.hpp>

#include "api/support.hpp"

namespace {

using vg::mpi::Partition;

struct World {
    World() {
        [[maybe_unused]] static const int once =
            (MPI_Init(nullptr, nullptr), std::atexit([] { MPI_Finalize(); }));
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }

    int rank = 0;
    const Array whole = vg::reshape(vg::arange(33), {11, 3});
};

TEST_CASE_FIXTURE(World, "rows are shared evenly, and only inner edges have halos") {
    const Partition grid(MPI_COMM_WORLD, 11, {.halo = 2});
    REQUIRE(grid.ranks() == 4);
    const std::array<Values, 4> parts{
        {{0, 1, 2, 3, 4}, {1, 2, 3, 4, 5, 6, 7}, {4, 5, 6, 7, 8, 9, 10}, {7, 8, 9, 10}}};
    const std::array<Values, 4> own{{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9, 10}}};
    CHECK(values(grid.part_of(vg::arange(11))) == parts.at(rank));
    CHECK(values(grid.own(grid.part_of(vg::arange(11)))) == own.at(rank));
    CHECK(values(vg::arange(11)(grid.own_rows())) == own.at(rank));
}

TEST_CASE_FIXTURE(World, "deep halos carry a periodic stencil, on four ranks, two and one") {
    const auto steps = [](int count, const Array& start) {
        return vg::iterate(
            count, [](Array u) { return vg::roll(u, 1, 0) + 2 * vg::roll(u, -1, 0); }, start);
    };
    for (const int size : {4, 2, 1}) {
        MPI_Comm communicator = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank / size, 0, &communicator);
        const Partition grid(communicator, 11, {.halo = 2, .periodic = true});
        MPI_Comm_free(&communicator);
        Array u = grid.part_of(whole);
        for (int round = 0; round < 3; ++round) u = grid.exchange(steps(2, u));
        CHECK(values(u) == values(grid.part_of(steps(6, whole))));
    }
}

TEST_CASE_FIXTURE(World, "reductions and gathers count no halo") {
    for (const int halo : {0, 2}) {
        const Partition grid(MPI_COMM_WORLD, 11, {.halo = halo});
        const Array part = grid.exchange(grid.part_of(whole));
        CHECK(grid.sum(part).item<int>() == 528);
        CHECK(grid.sum(part > 9).item<int>() == 23);
        CHECK(grid.min(5 - part).item<int>() == -27);
        CHECK(grid.max(part.astype(vg::uint8)).item<int>() == 32);
        CHECK(std::isnan(grid.max(vg::where(part == 13, NAN, part)).item<float>()));
        const Array gathered = grid.gather(part, 2);
        CHECK(gathered.shape() == Shape{rank == 2 ? 11 : 0, 3});
        if (rank == 2) CHECK(values(gathered) == values(whole));
    }
}

TEST_CASE_FIXTURE(World, "one rank's mistake throws on every rank, and none hangs") {
    CHECK_ERROR(Partition(MPI_COMM_WORLD, 11, {.halo = 3}),
                "Partition: 11 rows are too few for 4 ranks: each needs at least 3 (on rank 0)");
    CHECK_ERROR(Partition(MPI_COMM_WORLD, rank == 1 ? 12 : 11, {}),
                "Partition: rank 0 has 11 rows with a halo of 0, but rank 1 has 12 rows with a halo of 0");
    const Partition grid(MPI_COMM_WORLD, 11, {.halo = 1});
    const Array part = grid.part_of(whole);
    CHECK_ERROR(grid.exchange(rank == 2 ? whole : part),
                "exchange: this rank's part must have 5 rows, but its shape is (11, 3) (on rank 2)");
    CHECK_ERROR(grid.sum(rank == 3 ? part * 0.5 : part),
                "sum: rank 0 has sum of int32 (11, 3), but rank 3 has sum of float32 (11, 3)");
    CHECK_ERROR(grid.gather(part + whole(computed({rank == 1 ? 11 : 0}))),
                "index: an index array is out of range for an axis of size 11: it holds 11 (on rank 1)");
    CHECK_ERROR(grid.gather(part, 4), "gather: there is no rank 4 among 4 (on rank 0)");
    CHECK(grid.sum(part).item<int>() == 528);
}

}  // namespace
