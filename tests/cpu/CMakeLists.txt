vgpu_test_program(cpu vgpu_backend_cpu)
vgpu_test(cpu COMMAND test_cpu)
