vgpu_layer(ir)
target_link_libraries(vgpu_ir PRIVATE PkgConfig::vgpu_xxhash)
