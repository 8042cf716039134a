cmake_minimum_required(VERSION 3.21)

file(STRINGS include/vgpu/version.hpp version_lines REGEX "^#define VGPU_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(vgpu VERSION ${version} DESCRIPTION "NumPy's expressions at GPU speed" LANGUAGES C CXX)

option(VGPU_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VGPU_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(VGPU_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(VGPU_WERROR "Treat compiler warnings as errors" OFF)
option(VGPU_INSTALL "Make the rules that install and package vgpu" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_CXX_EXTENSIONS OFF)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
        set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build" FORCE)
    endif()
endif()

include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)
include(cmake/rooms.cmake)

# What programs link: they see the public headers, and none of the rooms.
vgpu_library(vgpu vgpu ROOMS ir codegen runtime backend_cpu backend_gl glad frontend)
target_link_libraries(vgpu PRIVATE fmt::fmt TBB::tbb PkgConfig::vgpu_libzip PkgConfig::vgpu_xxhash ZLIB::ZLIB
    ${VGPU_CBLAS_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

# Bottom to top: a room sees only the rooms that it names.
add_subdirectory(ir)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(backend_cpu)
add_subdirectory(backend_gl)
add_subdirectory(frontend)

if(VGPU_INSTALL)
    include(cmake/install.cmake)
endif()
if(VGPU_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(VGPU_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(VGPU_BUILD_BENCH)
    add_subdirectory(bench)
endif()
