find_package(CLI11 REQUIRED)

add_executable(vgpu_command cache.cpp devices.cpp doctor.cpp main.cpp)
set_target_properties(vgpu_command PROPERTIES OUTPUT_NAME vgpu RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(vgpu_command PRIVATE vgpu_frontend CLI11::CLI11)
target_include_directories(vgpu_command SYSTEM PRIVATE ${VGPU_JSON_INCLUDE_DIR})
target_compile_definitions(vgpu_command PRIVATE VGPU_VERSION="${PROJECT_VERSION}")
# Its time is spent in the library, and optimising the parsers takes a good while.
target_compile_options(vgpu_command PRIVATE -O0)
vgpu_strict(vgpu_command)
