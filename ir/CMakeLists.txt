pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

vgpu_room(ir)
target_link_libraries(vgpu_ir PRIVATE PkgConfig::xxhash)
