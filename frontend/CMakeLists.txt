vgpu_room(frontend backend_gl backend_cpu)

# What programs link: they see the public headers, and none of the rooms.
add_library(vgpu INTERFACE)
add_library(vgpu::vgpu ALIAS vgpu)
target_include_directories(vgpu INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(vgpu INTERFACE cxx_std_20)
target_link_libraries(vgpu INTERFACE $<LINK_ONLY:vgpu_frontend>)

find_package(ZLIB REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(VGPU_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(vgpu_frontend SYSTEM PRIVATE ${VGPU_STB_INCLUDE_DIR})
target_link_libraries(vgpu_frontend PRIVATE PkgConfig::libzip ZLIB::ZLIB)
