vgpu_test_program(cases vgpu::vgpu fmt::fmt Threads::Threads)

function(cases_test name filter)
    vgpu_test(${name} COMMAND test_cases ${filter} ON cpu cpu_jit)
    vgpu_test(${name} COMMAND ${with_valid_shaders} $<TARGET_FILE:test_cases> ${filter} ON gl gles_min)
endfunction()

cases_test(cases --test-suite-exclude=slow,histories)
cases_test(cases.slow --test-suite=slow)
vgpu_test(cases.histories COMMAND test_cases --test-suite=histories ON cpu gl gles_min)
vgpu_test(cases.pairs COMMAND ${with_valid_shaders} $<TARGET_FILE:test_cases> --test-suite=pairs
    ON gl_as_nvidia gles_as_nvidia)
