find_package(CLI11 REQUIRED)

add_executable(bench_vgpu loops.cpp main.cpp solvers.cpp spectra.cpp unstructured.cpp workloads.cpp)
target_link_libraries(bench_vgpu PRIVATE vgpu::vgpu CLI11::CLI11)
vgpu_strict(bench_vgpu)

add_executable(bench_overhead overhead.cpp)
target_link_libraries(bench_overhead PRIVATE vgpu::vgpu)
vgpu_strict(bench_overhead)

# The C++ peers are slow to compile, so only scripts/bench builds them. Each gets the flags that suit it best.
find_package(Eigen3 QUIET NO_MODULE)
find_package(xtensor QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
if(Eigen3_FOUND AND xtensor_FOUND AND OpenMP_FOUND)
    add_executable(bench_peers EXCLUDE_FROM_ALL peers/main.cpp peers/eigen.cpp peers/openmp.cpp peers/xtensor.cpp)
    target_link_libraries(bench_peers PRIVATE Eigen3::Eigen xtensor OpenMP::OpenMP_CXX)
    target_compile_options(bench_peers PRIVATE -O3 -march=native -ffast-math)
    set_target_properties(bench_peers PROPERTIES UNITY_BUILD OFF)
    vgpu_strict(bench_peers)
    # GCC 12 warns of its own AVX-512 header.
    target_compile_options(bench_peers PRIVATE -Wno-uninitialized -Wno-unknown-warning-option -Wno-maybe-uninitialized)
endif()
