# The tests play an application with a headless context of its own, which they borrow from the GL back end.
vgpu_test_program(interop vgpu::vgpu vgpu_backend_gl vgpu_glad Threads::Threads)
vgpu_test(interop COMMAND test_interop --test-suite-exclude=devices ON cpu cpu_jit gl gles_min)
vgpu_test(interop.devices COMMAND test_interop --test-suite=devices ON gl)
