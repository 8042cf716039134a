vgpu_layer(frontend backend_gl backend_cpu)
target_include_directories(vgpu_frontend SYSTEM PRIVATE ${VGPU_STB_INCLUDE_DIR})
target_link_libraries(vgpu_frontend PRIVATE PkgConfig::vgpu_libzip PkgConfig::vgpu_utf8proc ZLIB::ZLIB)
