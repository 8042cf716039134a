# scripts/test-drivers runs these, since they need drivers that no machine has by default.
add_executable(compile_shaders compile_shaders.cpp)
target_link_libraries(compile_shaders PRIVATE vgpu_backend_gl vgpu_glad)
vgpu_strict(compile_shaders)
