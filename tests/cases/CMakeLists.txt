vgpu_test_program(cases vgpu::vgpu fmt::fmt)
vgpu_test(cases COMMAND test_cases ON cpu cpu_jit)
vgpu_test(cases COMMAND ${with_valid_shaders} $<TARGET_FILE:test_cases> ON gl gles gles_min)
