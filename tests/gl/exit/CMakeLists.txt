vgpu_test_program(gl_exit vgpu_backend_gl vgpu_glad)
vgpu_test(gl.exit COMMAND test_gl_exit ON gl gles)
