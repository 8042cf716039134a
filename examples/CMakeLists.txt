find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(vgpu_example_support STATIC ${support})
target_link_libraries(vgpu_example_support PUBLIC vgpu::vgpu fmt::fmt PRIVATE vgpu::window CLI11::CLI11 ZLIB::ZLIB)
vgpu_strict(vgpu_example_support)
# Parsing a command line takes no time, and optimising the parser takes a good while.
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each file here is a program: heat.cpp becomes examples/heat in the build folder.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE vgpu_example_support)
    vgpu_strict(example_${name})
endforeach()

if(TARGET vgpu::mpi)
    add_executable(example_heat_mpi mpi/heat.cpp)
    set_target_properties(example_heat_mpi PROPERTIES OUTPUT_NAME heat_mpi)
    target_link_libraries(example_heat_mpi PRIVATE vgpu_example_support vgpu::mpi)
    vgpu_strict(example_heat_mpi)
endif()
