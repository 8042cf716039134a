vgpu_test_program(api vgpu::vgpu Threads::Threads)
vgpu_test(api COMMAND test_api ON cpu gl gles_min)
