if(NOT TARGET vgpu::mpi)
    message(WARNING "vgpu::mpi is not tested: install Open MPI")
    return()
endif()

set(on_four_ranks ${CMAKE_CURRENT_SOURCE_DIR}/on_four_ranks.sh ${MPIEXEC_EXECUTABLE})
vgpu_test_program(mpi vgpu::mpi)
vgpu_test(mpi COMMAND ${on_four_ranks} $<TARGET_FILE:test_mpi> ON cpu)
if(VGPU_BUILD_EXAMPLES)
    vgpu_test(example.heat_mpi ON cpu gl COMMAND
        ${on_four_ranks} $<TARGET_FILE:example_heat_mpi> --size 101 --steps 75 --halo 8)
endif()
