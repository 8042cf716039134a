#include "frontend/array/transfer.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/devices/device_list.hpp"
#include "mpi/ranks.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/mpi.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::mpi {

using namespace frontend;

namespace {

Shape with_rows(Shape shape, std::int64_t rows) {
    shape[0] = rows;
    return shape;
}

std::int64_t row_bytes(const Array& a) {
    return ir::element_count(with_rows(a.shape(), 1)) * ir::bytes_of(a.dtype());
}

Array rows_like(const Array& part, std::int64_t rows, const Bytes& data) {
    return upload(device_of(part), with_rows(part.shape(), rows), part.dtype(), data);
}

void check_rows(Name name, std::string_view what, const Array& a, std::int64_t rows) {
    if (a.ndim() == 0 || a.shape()[0] != rows)
        fail("{}: {} must have {} rows, but its shape is {}", name, what, rows, to_string(a.shape()));
}

}  // namespace

struct Partition::State {
    State(MPI_Comm communicator, std::int64_t total, const Options& options)
        : ranks(communicator), rows(total), halo(options.halo), periodic(options.periodic) {
        ranks.agree("Partition", [&] {
            if (halo < 0) fail("Partition: the halo {} is negative", halo);
            if (const std::int64_t least = std::max(halo, 1); rows / ranks.size() < least) {
                fail("Partition: {} rows are too few for {} ranks: each needs at least {}", rows,
                     ranks.size(), least);
            }
            return fmt::format("{} {}rows with a halo of {}", rows, periodic ? "periodic " : "", halo);
        });
    }

    /// The first ranks take one row more than the others.
    std::int64_t first_row(int rank) const {
        return rank * (rows / ranks.size()) + std::min<std::int64_t>(rank, rows % ranks.size());
    }
    std::int64_t first() const { return first_row(ranks.rank()); }
    std::int64_t count() const { return first_row(ranks.rank() + 1) - first(); }

    int neighbour(int side) const {
        const int rank = ranks.rank() + side;
        if (rank >= 0 && rank < ranks.size()) return rank;
        return periodic ? (rank + ranks.size()) % ranks.size() : MPI_PROC_NULL;
    }
    std::int64_t halo_on(int side) const { return neighbour(side) == MPI_PROC_NULL ? 0 : halo; }

    Array own(Name name, const Array& part) const {
        check_rows(name, "this rank's part", part, halo_on(-1) + count() + halo_on(1));
        return part(slice(halo_on(-1), halo_on(-1) + count()));
    }

    /// Runs `prepare` on the rank's own rows, and goes on only if it works on every rank.
    void begin(Name name, const Array& part, const std::function<void(const Array&)>& prepare) const {
        ranks.agree(name, [&] {
            check_closed(name, part);
            if (Tape::any_has(part)) fail("{}: no gradient passes between ranks: use stop_gradient", name);
            prepare(own(name, part));
            return fmt::format("{} of {} {}", name, to_string(part.dtype()),
                               to_string(with_rows(part.shape(), rows)));
        });
    }

    /// Every rank combines the same partial results in the same order.
    template <class Reduce>
    Array combine(Name name, const Array& part, const Reduce& reduce) const {
        Bytes partial;
        DType type = float32;
        begin(name, part, [&](const Array& mine) {
            const Array result = reduce(mine);
            type = result.dtype();
            partial = download(name, result);
        });
        return reduce(upload(device_of(part), ranks.size(), type, ranks.collect(partial)));
    }

    Ranks ranks;
    std::int64_t rows;
    int halo;
    bool periodic;
};

Partition::Partition(MPI_Comm communicator, std::int64_t rows, const Options& options)
    : state_(std::make_shared<const State>(communicator, rows, options)) {}

int Partition::rank() const { return state_->ranks.rank(); }
int Partition::ranks() const { return state_->ranks.size(); }
slice Partition::own_rows() const { return {state_->first(), state_->first() + state_->count()}; }
Array Partition::own(const Array& part) const { return state_->own("own", part); }

Array Partition::part_of(const Array& whole) const {
    const State& grid = *state_;
    check_rows("part_of", "the whole grid", whole, grid.rows);
    const std::int64_t first = grid.first() - grid.halo_on(-1),
                       last = grid.first() + grid.count() + grid.halo_on(1);
    std::vector<Array> pieces;
    if (first < 0) pieces.push_back(whole(slice(first, {})));
    pieces.push_back(whole(slice(std::max<std::int64_t>(first, 0), last)));
    if (last > grid.rows) pieces.push_back(whole(slice(0, last - grid.rows)));
    return concatenate(pieces);
}

Array Partition::exchange(const Array& part) const {
    const State& grid = *state_;
    const int halo = grid.halo;
    Bytes edges;
    grid.begin("exchange", part, [&](const Array& mine) {
        eval(part);  // Or only its edges would be kept.
        edges =
            download("exchange", concatenate({mine(slice(0, halo)), mine(slice(grid.count() - halo, {}))}));
    });
    const std::span<const std::byte> both(edges);
    Bytes above(both.size() / 2), below(above.size());
    grid.ranks.pass(both.first(above.size()), grid.neighbour(-1), below, grid.neighbour(1));
    grid.ranks.pass(both.last(above.size()), grid.neighbour(1), above, grid.neighbour(-1));

    Array renewed = part;
    if (grid.halo_on(-1) > 0) renewed(slice(0, halo)) = rows_like(part, halo, above);
    if (grid.halo_on(1) > 0) renewed(slice(-halo, {})) = rows_like(part, halo, below);
    return renewed;
}

Array Partition::sum(const Array& part) const {
    return state_->combine("sum", part, [](const Array& a) { return vgpu::sum(a); });
}
Array Partition::min(const Array& part) const {
    return state_->combine("min", part, [](const Array& a) { return vgpu::min(a); });
}
Array Partition::max(const Array& part) const {
    return state_->combine("max", part, [](const Array& a) { return vgpu::max(a); });
}

Array Partition::gather(const Array& part, int root) const {
    const State& grid = *state_;
    grid.ranks.agree("gather", [&] {
        if (root < 0 || root >= ranks()) fail("gather: there is no rank {} among {}", root, ranks());
        return fmt::format("the root {}", root);
    });
    Bytes sent, whole;
    grid.begin("gather", part, [&](const Array& mine) {
        sent = download("gather", mine);
        if (rank() == root) whole.resize(checked_product("gather", grid.rows, row_bytes(part)));
    });
    if (rank() != root) {
        grid.ranks.pass(sent, root, {}, MPI_PROC_NULL);
        return rows_like(part, 0, {});
    }
    for (int source = 0; source < ranks(); ++source) {
        const std::span place(whole.begin() + grid.first_row(source) * row_bytes(part),
                              whole.begin() + grid.first_row(source + 1) * row_bytes(part));
        grid.ranks.pass(source == root ? sent : std::span<std::byte>(), root, place, source);
    }
    return rows_like(part, grid.rows, whole);
}

}  // namespace vgpu::mpi
