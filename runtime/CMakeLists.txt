vgpu_layer(runtime codegen)
target_include_directories(vgpu_runtime SYSTEM PRIVATE ${VGPU_JSON_INCLUDE_DIR} ${VGPU_SPDLOG_INCLUDE_DIR})
target_link_libraries(vgpu_runtime PRIVATE Threads::Threads)
# A private copy of spdlog under another name, so that an application can link any version of its own.
set_source_files_properties(log.cpp PROPERTIES COMPILE_DEFINITIONS "spdlog=vgpu_spdlog;SPDLOG_FMT_EXTERNAL")
target_link_libraries(vgpu_runtime PRIVATE ${CMAKE_DL_LIBS})
