# What the library is built with. A project that includes this one may have some of the targets already.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
if(NOT TARGET fmt::fmt)
    find_package(fmt REQUIRED)
endif()
if(NOT TARGET TBB::tbb)
    find_package(TBB REQUIRED)
endif()
pkg_check_modules(vgpu_libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(vgpu_utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(vgpu_xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Debian keeps OpenBLAS's header in a folder of its own, and links the chosen CBLAS's header to cblas.h.
find_path(VGPU_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
find_library(VGPU_CBLAS_LIBRARY NAMES openblas cblas blas REQUIRED)
include(CheckLibraryExists)
check_library_exists(${VGPU_CBLAS_LIBRARY} dgesdd_ "" VGPU_BLAS_HAS_LAPACK)
if(NOT VGPU_BLAS_HAS_LAPACK)
    find_library(VGPU_LAPACK_LIBRARY lapack REQUIRED)
endif()

# These are compiled in, so a program neither links them nor has to agree on their versions.
find_path(VGPU_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_path(VGPU_SPDLOG_INCLUDE_DIR spdlog/logger.h REQUIRED)
find_path(VGPU_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
