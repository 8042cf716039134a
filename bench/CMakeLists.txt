find_package(CLI11 REQUIRED)

add_executable(bench_vgpu main.cpp workloads.cpp)
target_link_libraries(bench_vgpu PRIVATE vgpu::vgpu CLI11::CLI11)
vgpu_strict(bench_vgpu)
