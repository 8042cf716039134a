vgpu_layer(mpi frontend)
target_link_libraries(vgpu_mpi PRIVATE MPI::MPI_CXX)
vgpu_extension(mpi MPI::MPI_CXX)
