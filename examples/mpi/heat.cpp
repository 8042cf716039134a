// The heat example on several processes: `mpirun -n 4 heat_mpi`. Each rank has a band of rows. A step spoils
// one more row of each halo, so a halo of 16 rows lasts for 16 steps, which vg::iterate can fuse as usual.

#include <vgpu/mpi.hpp>

#include "../support/program.hpp"

using vg::Array, vg::slice;

Array diffuse(const Array& start, int steps) {
    const auto step = [](Array u) {
        const auto in = slice(1, -1), lo = slice(0, -2), hi = slice(2, {});
        u(in, in) += 0.2 * (u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * u(in, in));
        return u;
    };
    return vg::iterate(steps, step, start);
}

void solve(example::Program& program, int size, int steps, int halo) {
    const Array x = vg::linspace(-1, 1, size);
    const Array plate = vg::where(vg::hypot(x - 0.2, x(slice(), vg::newaxis)) < 0.6, 100.f, 0.f);

    const vg::mpi::Partition grid(MPI_COMM_WORLD, size, {.halo = halo});
    Array u = grid.part_of(plate);
    for (int left = steps; left > 0; left -= halo) {
        u = diffuse(u, std::min(halo, left));
        program.dump_glsl(u);
        u = grid.exchange(u);
    }
    const Array heat = grid.sum(u), whole = grid.gather(u);
    if (grid.rank() != 0) return;

    fmt::print("{} ranks: mean {:.6g}\n", grid.ranks(), heat.item<double>() / size / size);
    program.check_at_most("difference from one process",
                          vg::max(vg::abs(whole - diffuse(plate, steps))).item<double>(), 0);
    program.save_picture(whole, {.colormap = vg::Colormap::inferno});
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int size = 512, steps = 2000, halo = 16;
    example::Program program("heat_mpi", "Diffuses heat on all the ranks of mpirun, and compares with one.");
    program.option("--size", size, "Grid points along each side", 8);
    program.option("--steps", steps, "Time steps");
    program.option("--halo", halo, "Rows that a rank has of each neighbour's, and steps between exchanges");
    const int status = program.run(argc, argv, [&] { solve(program, size, steps, halo); });
    if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);  // The others may be waiting for this rank.
    MPI_Finalize();
}
