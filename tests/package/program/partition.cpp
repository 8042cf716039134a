#include <vgpu/creation.hpp>
#include <vgpu/mpi.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int total = 0;
    {
        const vgpu::mpi::Partition grid(MPI_COMM_WORLD, 100, {});
        total = grid.sum(grid.part_of(vgpu::arange(100))).item<int>();
    }
    MPI_Finalize();
    return total == 4950 ? 0 : 1;
}
