find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(vgpu_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
# It has the whole library within it, and sees the front end's headers.
target_link_libraries(vgpu_python PRIVATE vgpu_frontend)
target_link_options(vgpu_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(vgpu_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vgpu)
vgpu_strict(vgpu_python)

if(SKBUILD)
    install(TARGETS vgpu_python LIBRARY DESTINATION vgpu)
    return()
endif()

# With this folder in PYTHONPATH, the package works without being installed.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} vgpu/* vgpu_cache)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vgpu)
foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
