find_package(nlohmann_json REQUIRED)

vgpu_test_program(inspect vgpu::vgpu nlohmann_json::nlohmann_json fmt::fmt)
vgpu_test(inspect COMMAND test_inspect --test-suite-exclude=command,recompiles,subgroups ON cpu gl gles_min)
vgpu_test(inspect.recompiles COMMAND test_inspect --test-suite=recompiles ON cpu)
vgpu_test(inspect.subgroups COMMAND test_inspect --test-suite=subgroups ON cpu)
vgpu_test(inspect.no_subgroups COMMAND ${CMAKE_COMMAND} -E env VGPU_SUBGROUPS=off
    $<TARGET_FILE:test_inspect> --test-suite=subgroups ON cpu)

# Mesa can hide an extension, which leaves the profiler with the wall clock.
vgpu_test(inspect.no_timer COMMAND ${CMAKE_COMMAND} -E env MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query
    $<TARGET_FILE:test_inspect> --test-suite=profiler ON gles)

if(VGPU_BUILD_COMMAND)
    target_compile_definitions(test_inspect PRIVATE VGPU_COMMAND="$<TARGET_FILE:vgpu_command>")
    add_dependencies(test_inspect vgpu_command)
    vgpu_test(command COMMAND test_inspect --test-suite=command ON gl)
endif()
