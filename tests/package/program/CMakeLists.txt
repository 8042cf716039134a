# A project outside the checkout. With -DVGPU_URL=<git URL> it fetches vgpu, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21)
project(program LANGUAGES CXX)

if(VGPU_URL)
    include(FetchContent)
    FetchContent_Declare(vgpu GIT_REPOSITORY ${VGPU_URL} GIT_TAG main)
    FetchContent_MakeAvailable(vgpu)
else()
    find_package(vgpu 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

enable_testing()
function(program name library)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE ${library})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

program(heat vgpu::vgpu)
program(window vgpu::window)

# Only linked here, since it needs mpirun.
if(TARGET vgpu::mpi)
    add_executable(partition partition.cpp)
    target_link_libraries(partition PRIVATE vgpu::mpi)
endif()
